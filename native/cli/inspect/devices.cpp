#include <fmt/format.h>

#include <array>
#include <utility>

#include "cli/commands.hpp"
#include "cli/inspect/facts.hpp"
#include "cli/json_values.hpp"
#include "cli/table.hpp"
#include "sort/thresholds.hpp"

namespace offload::cli {
namespace {

struct Rival {
  const char* key;
  const char* label;
  CpuSort sort;
};

std::array<Rival, 3> rivals() {
  return {{{"jdk_17_to_21", "Arrays.sort, JDK 17 to 21", jdk_sort(false)},
           {"jdk_22_and_later", "Arrays.sort, JDK 22 and later", jdk_sort(true)},
           {"cpp", "vqsort, in C++", CpuSort::kVqsort}}};
}

constexpr auto kElementTypes = std::to_array<std::pair<const char*, KeyType>>({
    {"int", KeyType::of<std::int32_t>()},
    {"long", KeyType::of<std::int64_t>()},
    {"float", KeyType::of<float>()},
    {"double", KeyType::of<double>()},
    {"short", KeyType::of<std::int16_t>()},
    {"char", KeyType::of<std::uint16_t>()},
    {"byte", KeyType::of<std::int8_t>()},
});

/// Adds the thresholds to a card's facts, or else the problem that measuring them met.
void measure(Platform& platform, const DeviceInfo& card, Json& facts) {
  try {
    const Thresholds thresholds(platform, card);
    for (const Rival& rival : rivals()) {
      for (const auto& [name, type] : kElementTypes) {
        facts["sort_thresholds"][rival.key][name] = or_null(thresholds.against(rival.sort, type));
      }
    }
  } catch (const DeviceError& error) {
    facts["problem"] = error.what();
  }
}

std::string thresholds_text(const Json& thresholds, const Console& console) {
  std::vector<Table::Column> columns{{"Elements from which it beats"}};
  for (const auto& [name, type] : kElementTypes) columns.push_back({name, Table::Align::kRight});
  Table table(std::move(columns));
  for (const Rival& rival : rivals()) {
    std::vector<Table::Cell> row{{rival.label}};
    for (const Json& count : thresholds.at(rival.key)) {
      row.push_back({count.is_null() ? "never" : count.dump()});
    }
    table.add(std::move(row));
  }
  return table.text(console, "  ");
}

std::string card_text(const DeviceInfo& card, const Json& facts, const Console& console) {
  std::string text =
      console.paint(Tone::kStrong, fmt::format("GPU {}: {}", card.index, printable(card.name)));
  if (const Json& problem = facts.at("problem"); !problem.is_null()) {
    text += "\n  " +
            console.paint(Tone::kBad, "Cannot be used: " + printable(problem.get<std::string>()));
  }
  text += '\n' + facts_text(facts, console);
  if (const Json& thresholds = facts.at("sort_thresholds"); !thresholds.is_null()) {
    text += '\n' + thresholds_text(thresholds, console);
  }
  return text;
}

}  // namespace

int devices(const DevicesOptions& options, Console& console, Platform& platform) {
  const Survey survey(platform);
  Json all = Json::array();
  for (const DeviceInfo& card : survey.cards) {
    Json facts = facts_of(survey, card);
    facts["sort_thresholds"] = nullptr;
    if (options.thresholds && !survey.problem_of(card)) measure(platform, card, facts);
    if (options.format == Format::kText) {
      console.write(fmt::format("{}{}", all.empty() ? "" : "\n", card_text(card, facts, console)));
    }
    all.push_back(std::move(facts));
  }
  if (options.format == Format::kJson) {
    console.write_json(
        {{"devices", all}, {"problem", survey.problem ? Json(survey.problem->what()) : Json()}});
  } else if (survey.problem && all.empty()) {
    complain(survey.problem->what());
  }
  return all.empty() ? kExitNoGpu : kExitOk;
}

}  // namespace offload::cli

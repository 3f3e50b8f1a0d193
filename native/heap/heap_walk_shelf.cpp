// The walk's way with long arrays of references that stay on the card.
#include <algorithm>
#include <limits>

#include "heap/heap_walk.hpp"
#include "plan/patience.hpp"

namespace offload {
namespace {

int as_count(std::size_t count) {
  return static_cast<int>(std::min<std::size_t>(count, std::numeric_limits<int>::max()));
}

}  // namespace

HeapWalk::TakenTables HeapWalk::offer_to_shelf(std::vector<SurveyedTable>& tables) {
  TakenTables taken;
  taken_ = 0;
  if (shelf_ == nullptr || !shapes_) return taken;
  shelf_->start_over();
  if (std::ranges::count(image_.objects, HeapImage::Kind::kResident, &HeapImage::Object::kind) > 0)
    return taken;
  std::erase_if(tables, [&, shapes = &*shapes_](const SurveyedTable& table) {
    const auto size = [](int number) { return static_cast<std::size_t>(number); };
    const std::optional<Shelf::Taken> kept =
        table.first >= table.end
            ? std::nullopt
            : shelf_->take({table.object,
                            found_[table.object].handle,
                            size(image_.objects[table.object].length),
                            {size(table.first), size(table.end)},
                            shapes,
                            table.shape});
    if (kept) taken.emplace_back(table.object, *kept);
    return kept.has_value();
  });
  taken_ = taken.size();
  return taken;
}

/// One more object stands for all that each leads to.
void HeapWalk::add_taken(const TakenTables& taken) {
  for (const auto& [index, kept] : taken) {
    HeapImage::Object& table = image_.objects[index];
    table.kind = HeapImage::Kind::kSurveyed;
    table.is_kept = true;
    table.bytes = 0;
    found_.push_back({nullptr, found_[index].node});
    image_.objects.push_back({.kind = HeapImage::Kind::kSurveyed,
                              .read = kept.read,
                              .written = kept.written,
                              .is_kept = true,
                              .length = as_count(kept.size.elements),
                              .count = as_count(std::max<std::size_t>(kept.size.objects, 1)),
                              .bytes = kept.size.bytes});
  }
}

std::unique_ptr<HeapSurvey> HeapWalk::survey_alone(const LongTable& table) {
  const std::optional<std::size_t> target = table.shapes->shapes()[table.shape].elements;
  const std::size_t shared = target ? table.shapes->fanout_of(*target).shared : 0;
  std::unique_ptr<HeapSurvey> survey =
      heap_.new_survey(*table.shapes, {.known = 1, .shared = shared * table.reached.bytes()});
  survey->add_known(0, table.array, image_.objects[table.object].class_id);
  survey->add_table(table.array, table.shape, static_cast<int>(table.reached.start),
                    static_cast<int>(table.reached.end));
  time_left_ = kForever;
  run(*survey);
  const bool fits =
      survey->misfit_targets().empty() && survey->conflicts().empty() && survey->meetings().empty();
  return fits ? std::move(survey) : nullptr;
}

void HeapWalk::add_guest(std::size_t table, HeapSurvey& kept) {
  found_[table].part = survey()->add_guest(kept);
}

}  // namespace offload

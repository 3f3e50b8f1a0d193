#include "math/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace offload::math {
namespace {

using java::machine::real;
using java::machine::word;

// A wrong translation might never end.
constexpr std::size_t kMostBlocksRun = 100'000;

struct Arguments {
  double x;
  double y;
};

/// They must come near both ends of every table, so they cover each exponent, and the mantissas and
/// the small numbers closely. They are the same in each process, and so the tables are.
std::vector<Arguments> sample_arguments() {
  using Limits = std::numeric_limits<double>;
  std::vector<double> edges;
  for (const double edge :
       {0.0, Limits::denorm_min(), Limits::min(), 0.5, std::nextafter(1.0, 0.0), 1.0, 2.0, 3.0,
        0x1p53, Limits::max(), Limits::infinity(), Limits::quiet_NaN()}) {
    edges.insert(edges.end(), {edge, -edge});
  }
  std::vector<Arguments> all;
  for (const double x : edges) {
    for (const double y : edges) all.push_back({x, y});
  }

  std::mt19937_64 random;  // NOLINT(bugprone-random-generator-seed): a trial must repeat.
  const auto up_to = [&](double most) { return (real(random() >> 12U | word(2.0)) - 3) * most; };
  for (Word step = 0; step < 2048; ++step) {
    const double of_any_size = real(step << 52U | (random() & ~(Word{0x7FF} << 52U)));
    all.push_back({of_any_size, step % 2 == 0 ? up_to(2) : std::round(up_to(4))});
    all.push_back({real(word(1.0) | step << 41U | random() >> 23U), up_to(1000)});
    all.push_back({up_to(step % 2 == 0 ? 4 : 60), up_to(4)});
  }
  return all;
}

bool same(double one, double other) {
  return word(one) == word(other) || (std::isnan(one) && std::isnan(other));
}

/// Widens the table to hold the entry.
Word look_up(Table& table, std::int64_t offset, const ProcessMemory& memory) {
  constexpr std::int64_t kFarthest = 1 << 20;
  const auto width = static_cast<std::int64_t>(table.width);
  if (table.entries.empty()) table.first = offset;
  if (offset < table.first - kFarthest || offset > table.first + kFarthest ||
      (offset - table.first) % width != 0) {
    throw Untranslated("it reads a table out of step");
  }
  const auto entry_at = [&](std::int64_t at) {
    return memory.read(table.origin + static_cast<std::uintptr_t>(at), table.width);
  };
  for (; offset < table.first; table.first -= width)
    table.entries.insert(table.entries.begin(), entry_at(table.first - width));
  const auto index = static_cast<std::size_t>((offset - table.first) / width);
  while (index >= table.entries.size())
    table.entries.push_back(entry_at(table.first + std::ssize(table.entries) * width));
  return table.entries[index];
}

/// Samples miss the entries of rare paths, such as a choice between two constants by a sign. What
/// lies past a table does no harm: the original would read the same there, if it ever went there.
void add_margin(Table& table, const ProcessMemory& memory) {
  constexpr std::int64_t kMarginBytes = 64;
  const auto width = static_cast<std::int64_t>(table.width);
  const std::int64_t first = table.first;
  const std::int64_t last = first + std::ssize(table.entries) * width + kMarginBytes - width;
  if (memory.from(table.origin + static_cast<std::uintptr_t>(last)).size() < table.width) return;
  look_up(table, std::min(first, std::max<std::int64_t>(first - kMarginBytes, first % width)),
          memory);
  look_up(table, last, memory);
}

class Interpreter {
 public:
  Interpreter(Routine& routine, const ProcessMemory& memory) : routine_(routine), memory_(memory) {}

  std::optional<double> run(Arguments arguments) {
    variables_[Routine::kArguments[0]] = word(arguments.x);
    variables_[Routine::kArguments[1]] = word(arguments.y);
    const Block* block = routine_.blocks.data();
    for (std::size_t count = 0; count < kMostBlocksRun; ++count) {
      for (const Step& step : block->steps) variables_[step.result] = result_of(step);
      if (block->exit == Block::Exit::kNoAnswer) return std::nullopt;
      if (block->exit == Block::Exit::kReturn) return real(value(block->value));
      block = &routine_.blocks[block->next[value(block->value) != 0 ? 1 : 0]];
    }
    throw Untranslated("it does not end");
  }

 private:
  [[nodiscard]] Word value(const Term& term) const {
    return term.variable ? variables_[*term.variable] : term.constant;
  }

  Word result_of(const Step& step) {
    if (!step.table) return step.operation.apply(value(step.a), value(step.b));
    return look_up(routine_.tables[*step.table], static_cast<std::int64_t>(value(step.a)), memory_);
  }

  Routine& routine_;
  const ProcessMemory& memory_;
  std::array<Word, kMostVariables> variables_{};
};

}  // namespace

bool agree(const RealFunction& one, const RealFunction& other) {
  return std::ranges::all_of(sample_arguments(), [&](Arguments arguments) {
    return same(one(arguments.x, arguments.y), other(arguments.x, arguments.y));
  });
}

void try_out(Routine& routine, const ProcessMemory& memory, const RealFunction& original) {
  Interpreter interpreter(routine, memory);
  const std::vector<Arguments> all = sample_arguments();
  std::size_t answers = 0;
  for (const Arguments arguments : all) {
    const std::optional<double> answer = interpreter.run(arguments);
    if (answer && !same(*answer, original(arguments.x, arguments.y)))
      throw Untranslated(fmt::format("it gives another result for {}", arguments.x));
    if (answer) ++answers;
  }
  if (answers < all.size() / 2) throw Untranslated("it has instructions that are not known");
  for (Table& table : routine.tables) add_margin(table, memory);
}

}  // namespace offload::math

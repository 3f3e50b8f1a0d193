#include "compiler/analysis/trip_bounds.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <utility>

namespace offload::compiler {
namespace {

// Of the expression for a bound.
constexpr int kDeepestBound = 8;

struct Interval {
  std::int64_t least = std::numeric_limits<std::int32_t>::min();
  std::int64_t most = std::numeric_limits<std::int32_t>::max();

  [[nodiscard]] bool wraps() const {
    return !std::in_range<std::int32_t>(least) || !std::in_range<std::int32_t>(most);
  }
};

Interval interval_of(const Affine& affine, ValueId id, int depth);

/// With the value at which the loop ends.
std::optional<Interval> interval_of_counter(const Affine& affine, const Loop& loop, int depth) {
  const Iterations* iterations = affine.iterations(loop);
  if (iterations == nullptr) return std::nullopt;
  const CountedLoop& counted = iterations->counted;
  const std::optional<std::int64_t> step = affine.function().constant_of(counted.counter.step);
  if (!step) return std::nullopt;
  Interval all = interval_of(affine, counted.counter.start, depth);
  const Interval bound = interval_of(affine, counted.bound, depth);
  const std::int64_t beyond = std::abs(*step) - (counted.inclusive ? 0 : 1);
  if (counted.descends) {
    all.least = std::min(all.least, bound.least - beyond);
  } else {
    all.most = std::max(all.most, bound.most + beyond);
  }
  return all.wraps() ? std::nullopt : std::optional(all);
}

Interval result_of(Op op, Interval a, Interval b) {
  switch (op) {
    case Op::kAdd:
      return {a.least + b.least, a.most + b.most};
    case Op::kSub:
      return {a.least - b.most, a.most - b.least};
    case Op::kMul: {
      const auto [least, most] =
          std::minmax({a.least * b.least, a.least * b.most, a.most * b.least, a.most * b.most});
      return {least, most};
    }
    case Op::kLeast:
      return {std::min(a.least, b.least), std::min(a.most, b.most)};
    case Op::kGreatest:
      return {std::max(a.least, b.least), std::max(a.most, b.most)};
    case Op::kBitAnd:
      return b.least < 0 ? Interval() : Interval{0, b.most};
    case Op::kRem:
      return b.least <= 0 ? Interval() : Interval{1 - b.most, b.most - 1};
    default:
      return {};
  }
}

Interval interval_of(const Affine& affine, ValueId id, int depth) {
  const Value& value = affine.function()[id];
  if (value.type != Type::kInt) return {};
  if (value.op == Op::kConstant) return {value.immediate, value.immediate};
  if (depth == 0 || value.predicate != kNone) return {};
  if (value.operands.size() == 2) {
    const Interval result = result_of(value.op, interval_of(affine, value.operands[0], depth - 1),
                                      interval_of(affine, value.operands[1], depth - 1));
    return result.wraps() ? Interval() : result;
  }
  const Loop* loop = affine.loops().around(value.block);
  const Iterations* iterations = loop == nullptr ? nullptr : affine.iterations(*loop);
  if (iterations == nullptr || iterations->counted.counter.value != id) return {};
  return interval_of_counter(affine, *loop, depth - 1).value_or(Interval());
}

}  // namespace

std::int64_t greatest_value(const Affine& affine, ValueId value) {
  return interval_of(affine, value, kDeepestBound).most;
}

std::optional<std::int64_t> most_trips(const Affine& affine, const Loop& loop) {
  const Iterations* iterations = affine.iterations(loop);
  if (iterations == nullptr) return std::nullopt;
  if (iterations->most) return iterations->most;
  const std::optional<Interval> counter = interval_of_counter(affine, loop, kDeepestBound);
  if (!counter) return std::nullopt;
  const Value& step = affine.function()[iterations->counted.counter.step];
  return (counter->most - counter->least) / std::abs(step.immediate);
}

}  // namespace offload::compiler

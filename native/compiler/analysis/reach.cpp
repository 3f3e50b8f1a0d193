#include "compiler/analysis/reach.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace offload::compiler {
namespace {

// Every call works out each of them. Those that differ only by a constant count as one.
constexpr std::size_t kMostAccesses = 32;

std::optional<std::size_t> input_offset(const Kernel& kernel, const Affine& affine, AtomId atom) {
  const Function& function = affine.function();
  const std::vector<ValueId>& values = affine.atom(atom).values;
  if (values.empty()) return std::nullopt;
  const Value& value = function[values[0]];
  const bool is_length = value.op == Op::kLength;
  const Value& source = is_length ? function[value.operands[0]] : value;
  if (source.op != Op::kInput) return std::nullopt;
  const Input& input = kernel.inputs.at(source.number());
  return is_length || input.type == Type::kInt ? std::optional(input.offset) : std::nullopt;
}

std::optional<AffineAccess::Loop> moved_by(const Kernel& kernel, const Affine& affine,
                                           const Iterations& iterations, const Polynomial& move) {
  const CountedLoop& counted = iterations.counted;
  const auto counter_step = affine.function().constant_of(counted.counter.step);
  const auto step = in_terms_of_inputs(kernel, affine, move);
  const auto distance = in_terms_of_inputs(kernel, affine, iterations.distance);
  const auto bound = in_terms_of_inputs(kernel, affine, affine.of(counted.bound));
  if (!counter_step || !step || !distance || (counted.can_wrap && !bound)) return std::nullopt;
  return AffineAccess::Loop{*step, *distance, *counter_step,
                            counted.can_wrap ? bound : std::nullopt};
}

std::optional<AffineAccess> as_affine(const Kernel& kernel, const Affine& affine,
                                      const Value& access) {
  if (access.op != Op::kLoad && access.op != Op::kStore) return std::nullopt;
  auto [index, least, most] = affine.over_short_loops(affine.of(access.operands[1]), access.block,
                                                      std::numeric_limits<std::int32_t>::max());
  std::vector<AffineAccess::Loop> loops;
  for (const Loop* loop = affine.loops().around(access.block); loop != nullptr;
       loop = loop->outer) {
    const Iterations* iterations = affine.iterations(*loop);
    // The header runs once more than the body.
    if (iterations == nullptr || access.block == loop->header) continue;
    auto [move, rest] = index.split(iterations->number);
    if (move == Polynomial()) continue;
    std::optional<AffineAccess::Loop> moved = moved_by(kernel, affine, *iterations, move);
    if (!moved) return std::nullopt;
    loops.push_back(*std::move(moved));
    index = std::move(rest);
  }
  const std::int64_t offset = index.coefficient({});
  const auto [factor, rest] = (index - Polynomial(offset)).split(Affine::kElement);
  const std::optional<InputSum> stride = in_terms_of_inputs(kernel, affine, factor);
  const std::optional<InputSum> start = in_terms_of_inputs(kernel, affine, rest);
  if (!stride || !start || stride->constant().value_or(1) <= 0) return std::nullopt;
  return AffineAccess{*stride, offset + least, offset + most, *start, std::move(loops)};
}

/// Returns whether the array's accesses are still affine, with one stride.
bool add_to(std::vector<AffineAccess>& known, const std::optional<AffineAccess>& access) {
  if (!access || (!known.empty() && known[0].stride != access->stride)) return false;
  const auto like = std::ranges::find_if(known, [&](const AffineAccess& other) {
    return other.start == access->start && other.loops == access->loops;
  });
  if (like == known.end()) {
    known.push_back(*access);
  } else {
    like->least = std::min(like->least, access->least);
    like->most = std::max(like->most, access->most);
  }
  return known.size() <= kMostAccesses;
}

}  // namespace

std::optional<InputSum> in_terms_of_inputs(const Kernel& kernel, const Affine& affine,
                                           const Polynomial& value) {
  InputSum sum;
  for (const auto& [factors, coefficient] : value.terms()) {
    InputSum term(coefficient);
    for (const AtomId atom : factors) {
      const std::optional<std::size_t> offset = input_offset(kernel, affine, atom);
      if (!offset) return std::nullopt;
      term = term * InputSum::of(*offset);
    }
    sum += term;
  }
  return sum;
}

void find_reaches(Kernel& kernel) {
  NodeSet irregular;
  const auto note = [&](const Access& access, const std::optional<AffineAccess>& form) {
    for (Node* node : kernel.nodes(access)) {
      if (node->is_new() || !node->is_array()) continue;
      if (irregular.contains(node->id) || add_to(node->reach, form)) continue;
      irregular.insert(node->id);
      node->reach.clear();
    }
  };
  for (const Function* function : kernel.functions()) {
    const Affine affine(*function);
    for (const ValueId id : function->instructions()) {
      const Value& value = (*function)[id];
      const std::optional<AffineAccess> form = as_affine(kernel, affine, value);
      note(value.reads, form);
      note(value.writes, form);
    }
  }
}

}  // namespace offload::compiler

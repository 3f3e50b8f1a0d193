#include "compiler/analysis/affine.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace offload::compiler {
namespace {

// No index is larger, and a hash function would grow without end.
constexpr std::size_t kMostTerms = 16;
constexpr std::size_t kMostFactors = 4;

bool is_small(const Polynomial& value) {
  return value.terms().size() <= kMostTerms &&
         std::ranges::all_of(value.terms(),
                             [](const auto& term) { return term.first.size() <= kMostFactors; });
}

std::optional<Polynomial> int_arithmetic(Op op, const std::vector<Polynomial>& operands) {
  if (op == Op::kAdd) return operands[0] + operands[1];
  if (op == Op::kSub) return operands[0] - operands[1];
  if (op == Op::kMul) return operands[0] * operands[1];
  if (op == Op::kNeg) return Polynomial() - operands[0];
  if (op != Op::kShl) return std::nullopt;
  const std::optional<std::int64_t> count = operands[1].constant();
  if (!count) return std::nullopt;
  return operands[0] * Polynomial(std::int64_t{1} << (*count & 31));
}

std::optional<std::int64_t> most_iterations(const Function& function, const CountedLoop& counted,
                                            const Polynomial& distance) {
  const std::optional<std::int64_t> length = distance.constant();
  const std::optional<std::int64_t> step = function.constant_of(counted.counter.step);
  if (!length || *length < 0 || !step || counted.can_wrap) return std::nullopt;
  return (*length + std::abs(*step) - 1) / std::abs(*step);
}

}  // namespace

Affine::Affine(const Function& function)
    : function_(function), loops_(function), polynomials_(function.values.size()), atoms_(1) {
  for (ValueId id = 0; id < function.values.size(); ++id) {
    const Value& value = function[id];
    if (value.op != Op::kConstant) continue;
    polynomials_[id] = value.type == Type::kInt ? Polynomial(value.immediate) : opaque(id);
  }
  for (const BlockId block : loops_.dominators().order()) {
    describe_parameters(block);
    note_later_uses(block);
    for (const ValueId id : function.blocks[block].code) {
      if (function[id].type != Type::kVoid) polynomials_[id] = describe(id);
    }
  }
}

void Affine::note_later_uses(BlockId block) {
  const auto note = [&](ValueId use, BlockId at) {
    const Loop* loop = loops_.around(function_[use].block);
    if (loop != nullptr && !loops_.contains(*loop, at)) used_after_loop_.insert(use);
  };
  for (const ValueId id : function_.blocks[block].code) {
    for_each_use(function_[id], [&](ValueId use) { note(use, block); });
  }
  for (const Edge& edge : function_.blocks[block].edges) {
    for (const ValueId argument : edge.arguments) note(argument, edge.to);
  }
}

bool Affine::is_local_induction(const Loop& loop, ValueId parameter) const {
  return as_induction(function_, loops_, loop, parameter) && !used_after_loop_.contains(parameter);
}

Polynomial Affine::opaque(ValueId id) {
  atoms_.push_back({{id}, loops_.around(function_[id].block)});
  return Polynomial::of(atoms_.size() - 1);
}

void Affine::describe_parameters(BlockId block) {
  const std::vector<ValueId>& parameters = function_.blocks[block].parameters;
  for (const ValueId id : parameters) polynomials_[id] = opaque(id);
  const Loop* loop = loops_.around(block);
  if (loop == nullptr || loop->header != block || runs_in_lanes(function_.terminator(block).op)) {
    return;
  }
  const std::optional<CountedLoop> counted = as_counted(function_, loops_, *loop);
  if (!counted) return;

  const AtomId number = atoms_.size();
  atoms_.push_back({{}, loop});
  for (const ValueId id : parameters) {
    const std::optional<Induction> variable = as_induction(function_, loops_, *loop, id);
    if (!variable || function_[id].type != Type::kInt) continue;
    const Polynomial value = of(variable->start) + of(variable->step) * Polynomial::of(number);
    if (is_small(value)) polynomials_[id] = value;
  }
  const Polynomial ahead = of(counted->bound) - of(counted->counter.start);
  const Polynomial distance =
      ahead * Polynomial(counted->descends ? -1 : 1) + Polynomial(counted->inclusive ? 1 : 0);
  iterations_.emplace(
      loop, Iterations{*counted, number, distance, most_iterations(function_, *counted, distance)});
}

Polynomial Affine::describe(ValueId id) {
  const Value& value = function_[id];
  if (value.op == Op::kElement && value.type == Type::kInt) {
    atoms_[kElement].values.push_back(id);
    return Polynomial::of(kElement);
  }
  if (value.effect() > Effect::kPartial || value.predicate != kNone) return opaque(id);

  std::vector<Polynomial> operands;
  const Loop* loop = nullptr;
  for (const ValueId operand : value.operands) {
    operands.push_back(of(operand));
    const Loop* inner = varies_in(operands.back(), value.block);
    if (depth_of(inner) > depth_of(loop)) loop = inner;
  }
  if (value.type == Type::kInt) {
    const std::optional<Polynomial> result = int_arithmetic(value.op, operands);
    if (result && is_small(*result)) return *result;
  }
  const auto [entry, added] = numbered_.try_emplace(
      {value.op, value.type, value.stored, value.immediate, loop, std::move(operands)},
      atoms_.size());
  if (added) atoms_.push_back({{}, loop});
  atoms_[entry->second].values.push_back(id);
  return Polynomial::of(entry->second);
}

const Iterations* Affine::iterations(const Loop& loop) const {
  const auto found = iterations_.find(&loop);
  return found == iterations_.end() ? nullptr : &found->second;
}

bool Affine::is_short(const Loop& loop) const {
  const Iterations* known = iterations(loop);
  return known != nullptr && known->most.value_or(kShortLoop) < kShortLoop;
}

bool Affine::always_ends(const Loop& loop) const {
  const Iterations* known = iterations(loop);
  return known != nullptr && !known->counted.can_wrap;
}

const Loop* Affine::varies_in(const Polynomial& value, BlockId block) const {
  const Loop* innermost = nullptr;
  for (const auto& [factors, coefficient] : value.terms()) {
    for (const AtomId id : factors) {
      // What a finished loop has left changes only when that loop runs again.
      const Loop* loop = atoms_[id].loop;
      while (loop != nullptr && !loops_.contains(*loop, block)) loop = loop->outer;
      if (depth_of(loop) > depth_of(innermost)) innermost = loop;
    }
  }
  return innermost;
}

IndexRange Affine::over_short_loops(const Polynomial& index, BlockId block,
                                    std::int64_t limit) const {
  IndexRange range{index};
  for (const Loop* loop = loops_.around(block); loop != nullptr; loop = loop->outer) {
    const Iterations* known = iterations(*loop);
    // The header runs once more than the body.
    if (known == nullptr || block == loop->header) continue;
    const std::int64_t most = known->most.value_or(limit);
    if (most >= limit) continue;
    const std::int64_t stride = range.first.coefficient({known->number});
    const std::int64_t travel = std::max<std::int64_t>(most - 1, 0) * stride;
    if (!std::in_range<std::int32_t>(travel)) continue;
    range.first += Polynomial(-stride, {known->number});
    (travel < 0 ? range.least : range.most) += travel;
  }
  return range;
}

}  // namespace offload::compiler

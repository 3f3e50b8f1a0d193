#include "compiler/analysis/accumulation.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <set>

#include "compiler/ir/evaluate.hpp"

namespace offload::compiler {

Accumulations::Accumulations(const Kernel& kernel, const Function& function)
    : kernel_(kernel), function_(function), loops_(function), uses_(function.values.size()) {
  for (const BlockId block : loops_.dominators().order()) {
    for (const ValueId id : function.blocks[block].code)
      for_each_use(function[id], [&](ValueId use) { ++uses_[use]; });
    for (const Edge& edge : function.blocks[block].edges) {
      for (const ValueId argument : edge.arguments) ++uses_[argument];
    }
  }
}

/// A kernel changes no reference on the heap.
bool Accumulations::are_equal(ValueId one, ValueId other) const {
  if (one == other) return true;
  const Value& left = function_[one];
  const Value& right = function_[other];
  const bool is_fixed =
      left.effect() <= Effect::kPartial ||
      (left.op == Op::kGetField && (left.type == Type::kReference || left.field->is(kFinal)) &&
       std::ranges::none_of(kernel_.nodes(left.reads), &Node::is_new));
  return is_fixed && left.op == right.op && left.type == right.type &&
         left.immediate == right.immediate && left.field == right.field &&
         std::ranges::equal(left.operands, right.operands,
                            [&](ValueId a, ValueId b) { return are_equal(a, b); });
}

bool Accumulations::loads_place_of(ValueId load, const Value& store) const {
  const Value& value = function_[load];
  return value.op == (store.op == Op::kStore ? Op::kLoad : Op::kGetField) &&
         value.field == store.field && uses_[load] == 1 &&
         loops_.around(value.block) == loops_.around(store.block) &&
         std::equal(value.operands.begin(), value.operands.end(), store.operands.begin(),
                    [&](ValueId a, ValueId b) { return are_equal(a, b); });
}

std::optional<Accumulation> Accumulations::by_operation(ValueId store) const {
  constexpr std::array kCommutes{Op::kAdd,    Op::kSub,   Op::kLeast, Op::kGreatest,
                                 Op::kBitAnd, Op::kBitOr, Op::kBitXor};
  // A DoubleAdder keeps the bits of its sum.
  const bool as_bits = function_[function_[store].operands.back()].op == Op::kToBits;
  const auto unwrapped = [&](ValueId id, Op wrapper) {
    return !as_bits                                        ? id
           : function_[id].op == wrapper && uses_[id] == 1 ? function_[id].operands[0]
                                                           : kNone;
  };
  const ValueId result = unwrapped(function_[store].operands.back(), Op::kToBits);
  if (result == kNone || uses_[result] != 1) return std::nullopt;
  const Value& value = function_[result];
  if (std::ranges::find(kCommutes, value.op) == kCommutes.end()) return std::nullopt;
  const bool subtracts = value.op == Op::kSub;
  for (std::size_t side = 0; side < (subtracts ? 1U : 2U); ++side) {
    const ValueId old = unwrapped(value.operands[side], Op::kFromBits);
    if (old != kNone && loads_place_of(old, function_[store])) {
      return Accumulation{old, store, subtracts ? Op::kAdd : value.op, value.operands[1 - side],
                          subtracts};
    }
  }
  return std::nullopt;
}

std::optional<Accumulation> Accumulations::by_test(ValueId store) const {
  const Value& put = function_[store];
  const Block& block = function_.blocks[put.block];
  const std::vector<BlockId>& ways_in = loops_.dominators().predecessors(put.block);
  const auto has_no_effect = [&](ValueId id) {
    return id == store || function_[id].op == Op::kJump || function_[id].effect() < Effect::kAction;
  };
  if (ways_in.size() != 1 || !is_whole(put.stored) ||
      !std::ranges::all_of(block.code, has_no_effect))
    return std::nullopt;
  const Value& branch = function_.terminator(ways_in[0]);
  if (branch.op != Op::kBranch) return std::nullopt;
  const std::vector<Edge>& edges = function_.blocks[ways_in[0]].edges;
  const bool stores_if_less = edges[0].to == put.block;
  const Edge& past = edges[stores_if_less ? 1 : 0];
  const Value& test = function_[branch.operands[0]];
  if (test.op != Op::kLess || uses_[branch.operands[0]] != 1 || past.to != block.edges[0].to ||
      past.arguments != block.edges[0].arguments)
    return std::nullopt;
  for (std::size_t side = 0; side < 2; ++side) {
    if (!loads_place_of(test.operands[side], put) ||
        !are_equal(test.operands[1 - side], put.operands.back()))
      continue;
    return Accumulation{
        test.operands[side], store, (side == 0) == stores_if_less ? Op::kGreatest : Op::kLeast,
        put.operands.back(), false, branch.operands[0]};
  }
  return std::nullopt;
}

std::optional<Accumulation> Accumulations::at(ValueId store,
                                              const std::vector<ValueId>& code) const {
  const Value& put = function_[store];
  if ((put.op != Op::kStore && put.op != Op::kPutField) || promoted(put.stored) != put.stored)
    return std::nullopt;
  std::optional<Accumulation> found = by_operation(store);
  if (!found) found = by_test(store);
  if (!found) return std::nullopt;
  // Another store in between might be to the same place, and be overwritten.
  const auto may_meet = [&](ValueId id) {
    const Value& other = function_[id];
    return other.writes.nodes != nullptr && other.field == put.field && other.stored == put.stored;
  };
  const bool is_whole_update = std::ranges::find(code, found->load) != code.end() &&
                               std::ranges::none_of(between(found->load, store), may_meet);
  return is_whole_update ? found : std::nullopt;
}

std::vector<ValueId> Accumulations::between(ValueId first, ValueId last) const {
  std::vector<ValueId> found;
  std::set<BlockId> seen;
  std::deque<BlockId> pending;
  const auto go_back = [&](BlockId block, ValueId from) {
    const std::vector<ValueId>& code = function_.blocks[block].code;
    const auto end = std::ranges::find(code, from);
    const auto start = std::find(code.begin(), end, first);
    found.insert(found.end(), start == end ? code.begin() : start, end);
    if (start != end) return;
    for (const BlockId earlier : loops_.dominators().predecessors(block)) {
      if (seen.insert(earlier).second) pending.push_back(earlier);
    }
  };
  go_back(function_[last].block, last);
  for (; !pending.empty(); pending.pop_front()) go_back(pending.front(), kNone);
  return found;
}

}  // namespace offload::compiler

#include "compiler/ir/function.hpp"

#include <algorithm>

namespace offload::compiler {

Effect Value::effect() const {
  if (op == Op::kDiv || op == Op::kRem) {
    return type == Type::kFloat || type == Type::kDouble ? Effect::kPure : Effect::kPartial;
  }
  const bool reads_a_constant =
      (op == Op::kLoad || op == Op::kGetField) && reads.memory == Memory::kConstant;
  return reads_a_constant ? Effect::kPartial : info(op).effect;
}

ValueId Function::constant(Type type, std::int64_t bits) {
  type = promoted(type);
  if (width(type) == sizeof(std::int32_t)) bits = static_cast<std::int32_t>(bits);
  const auto [entry, added] = constants_.try_emplace({type, bits}, values.size());
  if (added) values.push_back({.type = type, .immediate = bits});
  return entry->second;
}

std::optional<std::int64_t> Function::constant_of(ValueId id) const {
  return values[id].op == Op::kConstant ? std::optional(values[id].immediate) : std::nullopt;
}

BlockId Function::add_block() {
  blocks.emplace_back();
  return blocks.size() - 1;
}

ValueId Function::add_parameter(BlockId block, Type type, const NodeSet* points_to) {
  return blocks[block].parameters.emplace_back(
      add(block, {.op = Op::kParameter, .type = type, .points_to = points_to}));
}

std::size_t Function::position_of(ValueId parameter) const {
  const std::vector<ValueId>& all = blocks[values[parameter].block].parameters;
  return static_cast<std::size_t>(std::ranges::find(all, parameter) - all.begin());
}

ValueId Function::add(BlockId block, Value value) {
  value.block = block;
  values.push_back(std::move(value));
  return values.size() - 1;
}

ValueId Function::append(BlockId block, Value value) {
  return blocks[block].code.emplace_back(add(block, std::move(value)));
}

ValueId Function::insert_before_terminator(BlockId block, Value value) {
  std::vector<ValueId>& code = blocks[block].code;
  return *code.insert(code.end() - 1, add(block, std::move(value)));
}

void Function::end_with_jump(BlockId block, Edge edge, SiteId site) {
  append(block, {.op = Op::kJump, .site = site});
  blocks[block].edges = {std::move(edge)};
}

std::vector<BlockId> Function::reverse_postorder() const {
  std::vector<BlockId> order;
  std::vector<bool> seen(blocks.size());
  seen[0] = true;
  // Each block with its edges that are left. The last goes first, and so ends up last.
  std::vector<std::pair<BlockId, std::size_t>> path{{0, blocks[0].edges.size()}};
  while (!path.empty()) {
    auto& [block, left] = path.back();
    if (left == 0) {
      order.push_back(block);
      path.pop_back();
    } else if (const BlockId next = blocks[block].edges[--left].to; !seen[next]) {
      seen[next] = true;
      path.emplace_back(next, blocks[next].edges.size());
    }
  }
  std::ranges::reverse(order);
  return order;
}

std::vector<ValueId> Function::instructions() const {
  std::vector<ValueId> all;
  for (const BlockId block : reverse_postorder()) {
    all.insert(all.end(), blocks[block].code.begin(), blocks[block].code.end());
  }
  return all;
}

bool Function::has(Op op) const {
  return std::ranges::any_of(instructions(), [&](ValueId id) { return values[id].op == op; });
}

void Replacements::add(ValueId old, ValueId replacement) {
  if (old >= to_.size()) to_.resize(old + 1, kNone);
  to_[old] = replacement;
}

ValueId Replacements::resolve(ValueId id) {
  ValueId last = id;
  while (has(last)) last = to_[last];
  while (id != last) id = std::exchange(to_[id], last);
  return last;
}

void Replacements::apply(Function& function) {
  const auto rewrite = [&](ValueId& use) { use = resolve(use); };
  for (Block& block : function.blocks) {
    std::erase_if(block.code, [&](ValueId id) { return has(id); });
    for (const ValueId id : block.code) for_each_use(function[id], rewrite);
    for (Edge& edge : block.edges) std::ranges::for_each(edge.arguments, rewrite);
  }
}

}  // namespace offload::compiler

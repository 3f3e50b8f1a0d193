#include "compiler/frontend/activation.hpp"

#include <algorithm>

namespace offload::compiler {
namespace {

/// Returns whether `known` has changed.
bool merge(Frame& known, const Frame& other) {
  const auto alike = [](const Operand& one, const Operand& twin) {
    return one.has_role_of(twin) && one.type == twin.type;
  };
  if (!std::ranges::equal(known.stack, other.stack, alike)) {
    throw Refusal("an expression chooses between an object under construction and another");
  }
  bool changed = false;
  for (auto& [slot, local] : known.locals) {
    const Operand& twin = other.locals.at(slot);
    if (!alike(local, twin)) throw Refusal("a local is read as two types");
    changed |= local.widen(twin);
  }
  for (std::size_t depth = 0; depth < known.stack.size(); ++depth) {
    changed |= known.stack[depth].widen(other.stack[depth]);
  }
  return changed;
}

}  // namespace

bool Operand::widen(const Operand& other) {
  const bool varies = constant && constant != other.constant;
  if (varies) constant.reset();
  return nodes.insert(other.nodes) || varies;
}

Edge Activation::flow_to(BlockId block, Frame frame) {
  const std::set<int>& live = code->blocks[block].live_at_start;
  std::erase_if(frame.locals, [&](const auto& local) {
    return !live.contains(local.first) && !is_self(local.first);
  });
  if (!std::ranges::all_of(live, [&](int slot) { return frame.locals.contains(slot); })) {
    throw Refusal("a local is read before it is set");
  }
  Edge edge{block};
  frame.for_each([&](const Operand& operand) { edge.arguments.push_back(operand.value); });
  std::optional<Frame>& entry = entries[block];
  if (!entry || merge(*entry, frame)) pending.insert(block);
  if (!entry) entry = std::move(frame);
  return edge;
}

void Activation::find_reachable() {
  reachable.assign(fragments.size(), false);
  can_return = false;
  for (std::vector<BlockId> next{0}; !next.empty();) {
    const BlockId block = next.back();
    next.pop_back();
    if (reachable[block]) continue;
    reachable[block] = true;
    can_return |= fragments[block].code.back().op == Op::kReturn;
    for (const Edge& edge : fragments[block].edges) next.push_back(edge.to);
  }
}

}  // namespace offload::compiler

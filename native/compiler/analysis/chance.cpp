#include "compiler/analysis/chance.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace offload::compiler {
namespace {

/// The values that are worked out from random numbers.
class Taint : Immovable {
 public:
  explicit Taint(const Function& function) : function_(function), values_(function.values.size()) {
    const std::vector<BlockId> order = function.reverse_postorder();
    while (std::exchange(grew_, false)) {
      for (const BlockId block : order) visit(function.blocks[block]);
    }
  }

  [[nodiscard]] bool has(ValueId id) const { return values_[id]; }

 private:
  void add(ValueId id) {
    grew_ |= !values_[id];
    values_[id] = true;
  }

  void visit(const Block& block) {
    for (const ValueId id : block.code) {
      const Value& value = function_[id];
      if (value.op != Op::kRandom && std::ranges::none_of(value.operands, [&](ValueId use) { return has(use); }) &&
          (value.reads.nodes == nullptr || !value.reads.nodes->meets(nodes_)) && (value.op != Op::kReceive || !variables_.contains(value.immediate))) continue;
      add(id);
      if (value.writes.nodes != nullptr) grew_ |= nodes_.insert(*value.writes.nodes);
      if (value.op == Op::kSend) grew_ |= variables_.insert(value.immediate).second;
    }
    for (const Edge& edge : block.edges) {
      for (std::size_t index = 0; index < edge.arguments.size(); ++index) {
        if (has(edge.arguments[index])) add(function_.blocks[edge.to].parameters[index]);
      }
    }
  }

  const Function& function_;
  std::vector<bool> values_;
  NodeSet nodes_;
  std::set<std::int64_t> variables_;
  bool grew_ = true;
};

}  // namespace

std::optional<TrapId> stop_by_chance(const Kernel& kernel) {
  const Taint taint(kernel.run);
  for (const ValueId id : kernel.run.instructions()) {
    const Value& value = kernel.run[id];
    if (value.op == Op::kGuard && kernel.trap_kind(value) == Trap::Kind::kUnsupported && taint.has(value.operands[0])) return value.number();
  }
  return std::nullopt;
}

}  // namespace offload::compiler

#include "compiler/loop_shape.hpp"

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

namespace offload::compiler {
namespace {

using Variables = std::set<VariableId>;
using Shapes = std::map<BlockId, LoopShape>;

/// The variables that outlast a block: those that it reads before it sets them, and those it sets.
struct BlockUses {
  Variables read;
  Variables assigned;

  void use(const Operand& operand) {
    for (const Operand& argument : operand.arguments) use(argument);
    if (outlasts_block(operand) && !assigned.contains(VariableId(operand))) read.emplace(operand);
  }
  void use(const op::Element& element) { use(element.array, element.index); }
  void use(const std::vector<Operand>& operands) {
    for (const Operand& operand : operands) use(operand);
  }
  void use(const auto& first, const auto& second, const auto&... more) {
    use(first);
    use(second, more...);
  }
  void set(const Operand& operand) {
    if (outlasts_block(operand)) assigned.emplace(operand);
  }
  static bool outlasts_block(const Operand& operand) {
    return operand.kind > Operand::Kind::kTemporary && operand.kind < Operand::Kind::kStatics;
  }

  void operator()(const op::Assign& op) {
    use(op.value);
    set(op.target);
  }
  void operator()(const op::New& op) {
    use(op.lengths);
    set(op.result);
  }
  void operator()(const op::Require& op) { use(op.condition); }
  void operator()(const op::Load& op) { use(op.from); }
  void operator()(const op::Store& op) { use(op.to, op.value); }
  void operator()(const op::CopyRange& op) { use(op.from, op.to, op.count); }
  void operator()(const op::SortRange& op) { use(op.from, op.count); }
  void operator()(const op::GetField& op) { use(op.object); }
  void operator()(const op::PutField& op) { use(op.object, op.value); }
  void operator()(const op::Call& op) { use(op.arguments); }
  void operator()(const op::Branch& op) { use(op.left, op.right); }
  void operator()(const op::Switch& op) { use(op.value); }
  void operator()(const op::Return& op) { use(op.value); }
  void operator()(const op::Jump& /*op*/) {}
  void operator()(const op::Stop& /*op*/) {}
};

/// For each block, with `read` widened to all that is live at its start.
std::vector<BlockUses> uses_of(const Function& function) {
  std::vector<BlockUses> uses(function.blocks.size());
  for (BlockId id = 0; id < uses.size(); ++id) {
    if (!function.blocks[id].reachable) continue;
    for (const Statement& statement : function.blocks[id].statements)
      std::visit(uses[id], statement.op);
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (BlockId id = uses.size(); id-- > 0;) {
      for (const BlockId next : function.blocks[id].successors) {
        for (const VariableId& live : uses[next].read) {
          if (!uses[id].assigned.contains(live)) changed |= uses[id].read.insert(live).second;
        }
      }
    }
  }
  return uses;
}

using Edge = std::pair<BlockId, BlockId>;

std::vector<Edge> edges_of(const Function& function) {
  std::vector<Edge> edges;
  for (BlockId id = 0; id < function.blocks.size(); ++id) {
    if (!function.blocks[id].reachable) continue;
    for (const BlockId next : function.blocks[id].successors) edges.emplace_back(id, next);
  }
  return edges;
}

Shapes loop_ranges(const std::vector<Edge>& edges) {
  Shapes shapes;
  for (const auto& [from, to] : edges) {
    if (to <= from) shapes[to] = {to, from};
  }
  // An inner loop that ends the body of a `while` leaves straight for that one's head.
  for (auto outer = shapes.rbegin(); outer != shapes.rend(); ++outer) {
    LoopShape& loop = outer->second;
    for (auto inner = outer.base(); inner != shapes.end() && loop.contains(inner->first); ++inner) {
      loop.tail = std::max(loop.tail, inner->second.tail);
    }
  }
  return shapes;
}

/// What each turn adds to the variable, in the one block that leads back to the head; or 0.
std::int64_t step_of(const Operand& counter, const LoopShape& loop, const Function& function) {
  std::vector<const Operand*> values;
  for (BlockId id = loop.head; id <= loop.tail; ++id) {
    const Function::Block& block = function.blocks[id];
    if (!block.reachable) continue;
    const bool closes = id == loop.tail && block.successors == std::vector{loop.head};
    if (!closes && std::ranges::count(block.successors, loop.head) > 0) return 0;
    for (const Statement& statement : block.statements) {
      const auto* assign = std::get_if<op::Assign>(&statement.op);
      if (assign == nullptr || VariableId(assign->target) != VariableId(counter)) continue;
      if (!closes) return 0;
      values.push_back(&assign->value);
    }
  }
  if (values.size() != 1 || values[0]->function != "add") return 0;
  const std::vector<Operand>& terms = values[0]->arguments;
  const bool adds_constant =
      VariableId(terms[0]) == VariableId(counter) && terms[1].kind == Operand::Kind::kConstant;
  return adds_constant ? terms[1].number : 0;
}

std::optional<Counting> counting_of(const LoopShape& loop, const Function& function) {
  const auto* test = std::get_if<op::Branch>(&function.blocks[loop.head].statements.back().op);
  if (test == nullptr || test->left.type != Type::kInt || loop.contains(test->if_true) ||
      !loop.contains(test->if_false)) {
    return std::nullopt;
  }
  for (const bool mirrored : {false, true}) {
    const Operand& counter = mirrored ? test->right : test->left;
    if (counter.kind != Operand::Kind::kLocal) continue;
    const std::int64_t step = step_of(counter, loop, function);
    // The relation is the one that ends the loop.
    if (step != 0 && test->relation.starts_with((step > 0) != mirrored ? '>' : '<')) {
      return Counting{.counter = counter,
                      .bound = mirrored ? test->left : test->right,
                      .step = step,
                      .inclusive = !test->relation.ends_with('='),
                      .body = test->if_false,
                      .exit = test->if_true};
    }
  }
  return std::nullopt;
}

void describe(LoopShape& loop, const Function& function, const std::vector<BlockUses>& uses) {
  loop.counting = counting_of(loop, function);
  for (BlockId id = loop.head; id <= loop.tail; ++id) {
    const Function::Block& block = function.blocks[id];
    if (!block.reachable) continue;
    loop.assigned.insert(uses[id].assigned.begin(), uses[id].assigned.end());
    const auto inside = [&](BlockId next) { return loop.contains(next); };
    loop.leaves_early |= std::holds_alternative<op::Return>(block.statements.back().op) ||
                         (id != loop.head && !std::ranges::all_of(block.successors, inside));
  }
  loop.carries = std::ranges::any_of(loop.assigned, [&](const VariableId& variable) {
    if (!loop.counting) return uses[loop.head].read.contains(variable);
    return uses[loop.counting->exit].read.contains(variable) ||
           uses[loop.head].assigned.contains(variable) ||
           (uses[loop.head].read.contains(variable) &&
            variable != VariableId(loop.counting->counter));
  });
}

}  // namespace

std::optional<Shapes> loop_shapes(const Function& function) {
  const std::vector<Edge> edges = edges_of(function);
  Shapes shapes = loop_ranges(edges);
  if (shapes.empty()) return shapes;
  const std::vector<BlockUses> uses = uses_of(function);
  for (auto& [head, loop] : shapes) {
    for (const auto& [from, to] : edges) {
      if (to != head && loop.contains(to) && !loop.contains(from)) return std::nullopt;
    }
    describe(loop, function, uses);
  }
  return shapes;
}

}  // namespace offload::compiler

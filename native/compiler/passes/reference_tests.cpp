#include "compiler/passes/reference_tests.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace offload::compiler {
namespace {

NodeSet set_of(const Value& reference) {
  return reference.points_to == nullptr ? NodeSet{reference.number()} : *reference.points_to;
}

void narrow_parameters(ObjectGraph& graph, Function& function) {
  const std::vector<BlockId> order = function.reverse_postorder();
  std::map<ValueId, NodeSet> passed;
  std::map<std::int64_t, NodeSet> sent;
  const auto known = [&](ValueId id) {
    const Value& value = function[id];
    return value.op == Op::kParameter ? passed[id]
           : value.op == Op::kReceive ? sent[value.immediate]
                                      : set_of(value);
  };
  for (bool grew = true; std::exchange(grew, false);) {
    for (const BlockId block : order) {
      for (const ValueId id : function.blocks[block].code) {
        const Value& send = function[id];
        if (send.op == Op::kSend && function[send.operands[0]].type == Type::kReference)
          grew |= sent[send.immediate].insert(known(send.operands[0]));
      }
      for (const Edge& edge : function.blocks[block].edges) {
        for (std::size_t index = 0; index < edge.arguments.size(); ++index) {
          const ValueId parameter = function.blocks[edge.to].parameters[index];
          if (function[parameter].type != Type::kReference) continue;
          for (const NodeId node : known(edge.arguments[index]))
            grew |= function[parameter].points_to->contains(node) && passed[parameter].insert(node);
        }
      }
    }
  }
  for (const auto& [parameter, nodes] : passed) {
    if (function[parameter].block != 0) function[parameter].points_to = graph.intern(nodes);
  }
  for (const ValueId id : function.instructions()) {
    if (function[id].op == Op::kReceive && function[id].type == Type::kReference)
      function[id].points_to = graph.intern(known(id));
  }
}

bool passes(const Function& function, const Value& test, NodeId id, const Node& node) {
  if (test.op == Op::kIsSet) return id != kNull;
  if (test.op == Op::kIsMade) return node.is_new();

  return id != kOpaque &&
         std::any_of(test.operands.begin() + 1, test.operands.end(),
                     [&](ValueId wanted) { return function.constant_of(wanted) == node.class_id; });
}

}  // namespace

bool answer_reference_tests(Kernel& kernel, Function& function) {
  narrow_parameters(kernel.graph, function);
  Replacements replacements;
  bool answered = false;
  for (const ValueId id : function.instructions()) {
    const Value& test = function[id];
    if (test.op != Op::kIsSet && test.op != Op::kHasClass && test.op != Op::kIsMade) continue;
    std::set<bool> answers;
    for (const NodeId node : set_of(function[test.operands[0]]))
      answers.insert(passes(function, test, node, kernel.graph.nodes()[node]));
    if (answers.size() != 1) continue;
    replacements.add(id, function.constant(Type::kInt, *answers.begin() ? 1 : 0));
    answered = true;
  }
  replacements.apply(function);
  return answered;
}

}  // namespace offload::compiler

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

/// The nodes that really flow into parameters, and to and from recursive calls.
class ReferenceFlow {
 public:
  explicit ReferenceFlow(const Function& function) : function_(function) {
    const std::vector<BlockId> order = function.reverse_postorder();
    while (std::exchange(grew_, false)) {
      for (const BlockId block : order) {
        for (const ValueId id : function.blocks[block].code) send(function[id]);
        for (const Edge& edge : function.blocks[block].edges) pass(edge);
      }
    }
  }

  NodeSet known(ValueId id) {
    const Value& value = function_[id];
    return value.op == Op::kParameter ? passed_[id]
           : value.op == Op::kReceive ? sent_[value.immediate]
                                      : set_of(value);
  }
  [[nodiscard]] const std::map<ValueId, NodeSet>& passed() const { return passed_; }

 private:
  void send(const Value& value) {
    if (value.op == Op::kSend && function_[value.operands[0]].type == Type::kReference)
      grew_ |= sent_[value.immediate].insert(known(value.operands[0]));
  }

  void pass(const Edge& edge) {
    for (std::size_t index = 0; index < edge.arguments.size(); ++index) {
      const ValueId parameter = function_.blocks[edge.to].parameters[index];
      if (function_[parameter].type != Type::kReference) continue;
      for (const NodeId node : known(edge.arguments[index]))
        grew_ |= function_[parameter].points_to->contains(node) && passed_[parameter].insert(node);
    }
  }

  const Function& function_;
  std::map<ValueId, NodeSet> passed_;
  std::map<std::int64_t, NodeSet> sent_;
  bool grew_ = true;
};

void narrow_parameters(ObjectGraph& graph, Function& function) {
  ReferenceFlow flow(function);
  for (const auto& [parameter, nodes] : flow.passed()) {
    if (function[parameter].block != 0) function[parameter].points_to = graph.intern(nodes);
  }
  for (const ValueId id : function.instructions()) {
    if (function[id].op == Op::kReceive && function[id].type == Type::kReference)
      function[id].points_to = graph.intern(flow.known(id));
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

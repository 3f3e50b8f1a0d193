#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "compiler/analysis/dominators.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/reference_tests.hpp"

namespace offload::compiler {
namespace {

/// Such an object is set only by kInitField, so a field's value can be traced back through the IR.
/// What remains of the reference is its class.
class ScalarReplacement : Immovable {
 public:
  ScalarReplacement(Kernel& kernel, Function& function)
      : kernel_(kernel), function_(function), dominators_(function) {}

  void run() {
    for (const BlockId block : dominators_.order()) {
      for (const ValueId id : std::exchange(function_.blocks[block].code, {})) {
        if (function_[id].op == Op::kGetField) {
          replace_read(id);
        } else {
          function_.blocks[block].code.push_back(id);
        }
      }
    }
    // In this order, an object that is itself a field has its arguments before its own fields.
    while (!unfilled_.empty()) {
      const auto [object, field] = unfilled_.front();
      unfilled_.pop_front();
      function_[object].op == Op::kReceive ? add_sends(object, *field)
                                           : fill_arguments(object, *field);
    }
    for (const BlockId block : dominators_.order()) {
      for (ValueId& id : function_.blocks[block].code) finish_construction(id);
    }
    replacements_.apply(function_);
  }

 private:
  void replace_read(ValueId id) {
    Value read = function_[id];
    const ValueId object = read.operands[0];
    NodeSet in_memory;
    for (const Node* node : kernel_.nodes(read.reads)) {
      if (!node->is_value()) in_memory.insert(node->id);
    }
    if (in_memory == NodeSet()) return replacements_.add(id, field_of(object, *read.field));
    if (std::ranges::none_of(kernel_.nodes(read.reads), &Node::is_value)) {
      return function_.blocks[read.block].code.push_back(id);
    }
    const auto append = [&](Value value) {
      value.site = read.site;
      return function_.append(read.block, std::move(value));
    };
    read.reads.nodes = kernel_.graph.intern(in_memory);
    read.predicate = append({Op::kHasAddress, Type::kInt, {object}});
    replacements_.add(
        id, append({.op = Op::kSelect,
                    .type = read.type,
                    .operands = {read.predicate, append(read), field_of(object, *read.field)},
                    .points_to = read.points_to}));
  }

  /// Zero where the object lies in memory.
  ValueId field_of(ValueId object, const Field& field) {
    for (;;) {
      object = replacements_.resolve(object);
      const Value& value = function_[object];
      if (value.op == Op::kInitField && value.field == &field) return value.operands[1];
      if (value.op == Op::kParameter || value.op == Op::kReceive)
        return parameter_for(object, field);
      if (value.op != Op::kInitField && value.op != Op::kSelect) {
        return function_.constant(field.type(), 0);
      }
      object = value.op == Op::kSelect ? value.operands[2] : value.operands[0];
    }
  }

  ValueId parameter_for(ValueId object, const Field& field) {
    const auto [entry, added] = parameters_.try_emplace({object, &field});
    if (!added) return entry->second;
    std::optional<NodeSet> contents;
    for (const Node* node : kernel_.graph.nodes_in(*function_[object].points_to)) {
      const auto slot = std::ranges::find(node->fields, &field, &Slot::field);
      if (!node->is_value() || slot == node->fields.end()) continue;
      if (!contents) contents.emplace();
      if (slot->place != nullptr) contents->insert(slot->place->contents);
    }
    if (!contents) return entry->second = function_.constant(field.type(), 0);

    const BlockId block = function_[object].block;
    const Type type = promoted(field.type());
    const NodeSet* points_to = type == Type::kReference ? kernel_.graph.intern(*contents) : nullptr;
    if (function_[object].op == Op::kReceive) {
      const auto [variable, is_new] = variables_.try_emplace({function_[object].immediate, &field},
                                                             -1 - std::ssize(variables_));
      if (is_new) unfilled_.emplace_back(object, &field);
      return entry->second = insert_before(object, {.op = Op::kReceive,
                                                    .type = type,
                                                    .immediate = variable->second,
                                                    .points_to = points_to});
    }
    for (Edge* edge : edges_to(function_, dominators_, block)) edge->arguments.push_back(kNone);
    unfilled_.emplace_back(object, &field);
    return entry->second = function_.add_parameter(block, type, points_to);
  }

  ValueId insert_before(ValueId next, Value value) {
    std::vector<ValueId>& code = function_.blocks[function_[next].block].code;
    value.site = function_[next].site;
    return *code.insert(std::ranges::find(code, next),
                        function_.add(function_[next].block, std::move(value)));
  }

  /// A recursive method gets the field through a variable of its own, with a negative number.
  void add_sends(ValueId receive, const Field& field) {
    const std::int64_t whole = function_[receive].immediate;
    for (const ValueId id : function_.instructions()) {
      if (function_[id].op != Op::kSend || function_[id].immediate != whole) continue;
      insert_before(id, {Op::kSend,
                         Type::kVoid,
                         {field_of(function_[id].operands[0], field)},
                         variables_.at({whole, &field})});
    }
  }

  /// What comes round a loop is known only once all reads have been replaced.
  void fill_arguments(ValueId object, const Field& field) {
    const std::size_t from = function_.position_of(object);
    const std::size_t to = function_.position_of(parameters_.at({object, &field}));
    for (Edge* edge : edges_to(function_, dominators_, function_[object].block)) {
      const ValueId argument = field_of(edge->arguments[from], field);
      edge->arguments[to] = argument;
    }
  }

  void finish_construction(ValueId& id) {
    Value& value = function_[id];
    if (value.op == Op::kNewObject && kernel_.graph.nodes()[value.number()].is_value()) {
      const int class_id = kernel_.graph.nodes()[value.number()].class_id;
      value.op = Op::kValueObject;
      value.operands = {function_.constant(Type::kInt, class_id)};
      value.immediate = 0;
    }
    if (value.op != Op::kInitField) return;
    replacements_.add(id, value.operands[0]);
    if (std::ranges::any_of(kernel_.nodes(value.writes), &Node::is_value)) return;
    Value store = value;
    store.op = Op::kPutField;
    store.type = Type::kVoid;
    store.points_to = nullptr;
    id = function_.add(value.block, store);
  }

  Kernel& kernel_;
  Function& function_;
  const Dominators dominators_;
  Replacements replacements_;
  using FieldOfObject = std::pair<ValueId, const Field*>;
  std::map<FieldOfObject, ValueId> parameters_;
  std::deque<FieldOfObject> unfilled_;
  std::map<std::pair<std::int64_t, const Field*>, std::int64_t> variables_;
};

}  // namespace

void replace_objects_by_values(Kernel& kernel) {
  for (Function* function : kernel.functions()) {
    ScalarReplacement(kernel, *function).run();
    answer_reference_tests(kernel, *function);
  }
  simplify(kernel);
}

}  // namespace offload::compiler

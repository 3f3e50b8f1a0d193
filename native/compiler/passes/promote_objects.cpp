#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "compiler/analysis/dominators.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/reference_tests.hpp"

namespace offload::compiler {
namespace {

constexpr std::int64_t kLongestPromotedArray = 16;
// Each round sets free the objects that those of the last one held.
constexpr int kMostPromotionRounds = 64;

constexpr ValueId kNotSeen = kNone - 1;

/// Returns whether any parameter's origin has changed.
bool pass_origins(const Function& function, const Edge& edge, std::vector<ValueId>& origins) {
  bool changed = false;
  for (std::size_t index = 0; index < edge.arguments.size(); ++index) {
    ValueId& known = origins[function.blocks[edge.to].parameters[index]];
    const ValueId given = origins[edge.arguments[index]];
    if (known == given || known == kNone) continue;
    known = known == kNotSeen ? given : kNone;
    changed = true;
  }
  return changed;
}

/// For each reference, the allocation whose latest object it is sure to be, or kNone.
std::vector<ValueId> find_origins(Function& function, const Dominators& dominators) {
  std::vector<ValueId> origins(function.values.size(), kNone);
  for (const BlockId block : dominators.order()) {
    for (const ValueId id : function.blocks[block].parameters)
      origins[id] = block == 0 ? kNone : kNotSeen;
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (const BlockId block : dominators.order()) {
      for (const ValueId id : function.blocks[block].code) {
        const Value& value = function[id];
        if (value.op == Op::kNewObject || value.op == Op::kNewArray) origins[id] = id;
        if (value.op == Op::kInitField) origins[id] = origins[value.operands[0]];
      }
      for (const Edge& edge : function.blocks[block].edges)
        changed |= pass_origins(function, edge, origins);
    }
  }
  return origins;
}

class Promotion : Immovable {
 public:
  Promotion(Kernel& kernel, Function& function)
      : graph_(kernel.graph),
        function_(function),
        dominators_(function),
        origins_(find_origins(function, dominators_)) {}

  /// Returns whether it changed anything.
  bool run() {
    const bool folded = fold_tests();
    find_escapes();
    for (const BlockId block : dominators_.order()) {
      std::erase_if(function_.blocks[block].code, [&](ValueId id) { return take_access(id); });
    }
    for (const auto& [read, variable] : earlier_reads_)
      replacements_.add(read, at_start(function_[read].block, variable));
    for (; !unfilled_.empty(); unfilled_.pop_front())
      fill_arguments(unfilled_.front().first, unfilled_.front().second);
    replacements_.apply(function_);
    return folded || took_any_;
  }

 private:
  /// An allocation, and a field or an index.
  struct Variable {
    ValueId allocation;
    const Field* field;
    std::int64_t index;

    auto operator<=>(const Variable&) const = default;
  };

  [[nodiscard]] std::optional<std::int64_t> length_of(ValueId allocation) const {
    const Value& made = function_[allocation];
    return made.operands.size() == 1 ? function_.constant_of(made.operands[0]) : std::nullopt;
  }

  /// A test of a reference, whose answer its origin gives.
  [[nodiscard]] std::optional<std::int64_t> answer_of(const Value& test) const {
    const ValueId origin = test.operands.empty() ? kNone : origins_[test.operands[0]];
    if (origin == kNone) return std::nullopt;
    if (test.op == Op::kLength) return length_of(origin);
    if (test.op == Op::kIsSame && origin == origins_[test.operands[1]]) return 1;
    if (test.op != Op::kInBounds) return std::nullopt;
    const std::optional<std::int64_t> index = function_.constant_of(test.operands[1]);
    return index >= 0 && index < length_of(origin) ? std::optional(1) : std::nullopt;
  }

  bool fold_tests() {
    std::vector<std::pair<ValueId, std::int64_t>> answers;
    for (const ValueId id : function_.instructions()) {
      if (const auto answer = answer_of(function_[id])) answers.emplace_back(id, *answer);
    }
    for (const auto& [id, answer] : answers)
      replacements_.add(id, function_.constant(Type::kInt, answer));
    return !answers.empty();
  }

  [[nodiscard]] std::optional<Variable> variable_of(const Value& access) const {
    const bool is_element = access.op == Op::kLoad || access.op == Op::kStore;
    if (!is_element && access.op != Op::kGetField && access.op != Op::kPutField &&
        access.op != Op::kInitField)
      return std::nullopt;
    const ValueId origin = origins_[access.operands[0]];
    if (origin == kNone) return std::nullopt;
    if (!is_element) return Variable{origin, access.field, 0};
    const std::int64_t index = function_.constant_of(access.operands[1]).value_or(-1);
    const std::int64_t length = length_of(origin).value_or(0);
    if (index < 0 || index >= length || length > kLongestPromotedArray) return std::nullopt;
    return Variable{origin, nullptr, index};
  }

  void find_escapes() {
    for (const ValueId id : function_.instructions()) {
      if (replacements_.has(id)) continue;
      const Value& user = function_[id];
      for (std::size_t index = variable_of(user) ? 1 : 0; index < user.operands.size(); ++index)
        escaped_.insert(origins_[user.operands[index]]);
    }
    for (const BlockId block : dominators_.order()) {
      for (const Edge& edge : function_.blocks[block].edges) {
        for (std::size_t index = 0; index < edge.arguments.size(); ++index) {
          if (origins_[function_.blocks[edge.to].parameters[index]] == kNone)
            escaped_.insert(origins_[edge.arguments[index]]);
        }
      }
    }
  }

  /// Returns whether the instruction goes.
  bool take_access(ValueId id) {
    Value& access = function_[id];
    const std::optional<Variable> variable = variable_of(access);
    if (!variable || escaped_.contains(variable->allocation)) return false;
    took_any_ = true;
    if (access.op == Op::kLoad || access.op == Op::kGetField) {
      const auto& stores = last_stores_[*variable];
      if (const auto own = stores.find(access.block); own != stores.end()) {
        replacements_.add(id, own->second);
      } else {
        earlier_reads_.emplace_back(id, *variable);
      }
      return true;
    }
    ValueId stored = access.operands.back();
    if (access.op == Op::kInitField) replacements_.add(id, access.operands[0]);
    const bool is_cut = access.op != Op::kInitField && promoted(access.stored) != access.stored;
    if (is_cut) {
      const Op cut = access.stored == Type::kChar    ? Op::kToChar
                     : access.stored == Type::kShort ? Op::kToShort
                                                     : Op::kToByte;
      access = {.op = cut,
                .type = Type::kInt,
                .operands = {stored},
                .site = access.site,
                .block = access.block};
      stored = id;
    }
    last_stores_[*variable][access.block] = stored;
    return !is_cut;
  }

  ValueId at_start(BlockId block, const Variable& variable) {
    const std::map<BlockId, ValueId>& stores = last_stores_[variable];
    // As for a final field, which would otherwise pass through every block up to its uses.
    if (const auto only = stores.begin();
        stores.size() == 1 && only->first != block && dominators_.dominates(only->first, block))
      return only->second;
    Node& node = graph_.nodes()[function_[variable.allocation].number()];
    const Type type =
        promoted(variable.field == nullptr ? node.element_type : variable.field->type());
    while (block != function_[variable.allocation].block && !stores.empty()) {
      if (dominators_.predecessors(block).size() > 1)
        return parameter_for(block, variable, node, type);
      block = dominators_.predecessors(block).front();
      if (const auto last = stores.find(block); last != stores.end()) return last->second;
    }
    return function_.constant(type, 0);
  }

  ValueId parameter_for(BlockId block, const Variable& variable, Node& node, Type type) {
    const auto [entry, added] = parameters_.try_emplace({block, variable});
    if (!added) return entry->second;
    const Place* place =
        (variable.field == nullptr ? graph_.elements(node) : graph_.slot(node, *variable.field))
            .place;
    for (Edge* edge : edges_to(function_, dominators_, block)) edge->arguments.push_back(kNone);
    entry->second = function_.add_parameter(
        block, type, place == nullptr ? nullptr : graph_.intern(place->contents));
    return unfilled_.emplace_back(entry->second, variable).first;
  }

  void fill_arguments(ValueId parameter, const Variable& variable) {
    const BlockId block = function_[parameter].block;
    const std::size_t position = function_.position_of(parameter);
    for (const BlockId from : dominators_.predecessors(block)) {
      const std::map<BlockId, ValueId>& stores = last_stores_[variable];
      const ValueId value = stores.contains(from) ? stores.at(from) : at_start(from, variable);
      for (Edge& edge : function_.blocks[from].edges) {
        if (edge.to == block) edge.arguments[position] = value;
      }
    }
  }

  ObjectGraph& graph_;
  Function& function_;
  const Dominators dominators_;
  const std::vector<ValueId> origins_;
  std::set<ValueId> escaped_;
  Replacements replacements_;
  bool took_any_ = false;
  /// In each block, as far as it has been gone through.
  std::map<Variable, std::map<BlockId, ValueId>> last_stores_;
  /// The reads of what an earlier block has stored.
  std::vector<std::pair<ValueId, Variable>> earlier_reads_;
  std::map<std::pair<BlockId, Variable>, ValueId> parameters_;
  std::deque<std::pair<ValueId, Variable>> unfilled_;
};

NodeSet nodes_made(Kernel& kernel) {
  NodeSet made;
  for (const Function* function : kernel.functions()) {
    for (const ValueId id : function->instructions()) {
      const Value& value = (*function)[id];
      if (value.op != Op::kNewObject && value.op != Op::kNewArray) continue;
      for (const Node* node = &kernel.graph.nodes()[value.number()]; node != nullptr;
           node = node->next_dimension)
        made.insert(node->id);
    }
  }
  return made;
}

/// Takes the nodes whose objects are no longer made out of every set, so that they cost nothing.
void forget_unmade(Kernel& kernel) {
  ObjectGraph& graph = kernel.graph;
  const NodeSet made = nodes_made(kernel);
  const auto without_unmade = [&](NodeSet set) {
    for (const Node* node : graph.nodes_in(set)) {
      if (node->is_new() && !made.contains(node->id)) set.erase(node->id);
    }
    return set;
  };
  const auto narrow = [&](const Slot& slot) {
    if (slot.place != nullptr) slot.place->contents = without_unmade(slot.place->contents);
  };
  for (Node* node : graph.nodes_in(made))
    node->held = without_unmade(graph.reachable_from(node->held));
  for (Node& node : graph.nodes()) {
    if (!node.is_new()) continue;
    if (!made.contains(node.id)) node.storage = Node::Storage::kValue;
    narrow(node.elements);
    std::ranges::for_each(node.fields, narrow);
  }
  std::map<const NodeSet*, const NodeSet*> smaller{{nullptr, nullptr}};
  for (Function* function : kernel.functions()) {
    for (Value& value : function->values) {
      for (const NodeSet** set : {&value.points_to, &value.reads.nodes, &value.writes.nodes}) {
        if (!smaller.contains(*set)) smaller[*set] = graph.intern(without_unmade(**set));
        *set = smaller[*set];
      }
    }
  }
}

}  // namespace

void promote_objects(Kernel& kernel) {
  for (Function* function : kernel.functions()) {
    for (int round = 0; round < kMostPromotionRounds; ++round) {
      const bool answered = answer_reference_tests(kernel, *function);
      if (!Promotion(kernel, *function).run() && !answered) break;
      simplify(*function, kernel);
    }
  }
  forget_unmade(kernel);
}

}  // namespace offload::compiler

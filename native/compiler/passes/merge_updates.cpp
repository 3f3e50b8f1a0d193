#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "compiler/analysis/accumulation.hpp"
#include "compiler/passes/passes.hpp"

namespace offload::compiler {
namespace {

bool brackets(Op op) { return op == Op::kLock || op == Op::kAtomic || op == Op::kUnlock; }

/// `held` has, for each lock, the section that its code belongs to. Returns the instruction's own.
ValueId step_through(const Value& value, ValueId id, std::vector<ValueId>& held) {
  const ValueId section = held.empty() ? kNone : held.back();
  if (value.op == Op::kUnlock && held.empty())
    throw Refusal("a monitor is left that was not entered");
  if (value.op == Op::kUnlock) held.pop_back();
  if (value.op == Op::kAtomic) held.push_back(id);
  if (value.op == Op::kLock)
    held.push_back(value.operands.empty() || section != kNone ? section : id);
  return section;
}

/// The instructions between each lock on a shared object and its unlock, apart from those of inner
/// locks, by that kLock or kAtomic. A monitor within another's section counts as part of that.
std::map<ValueId, std::vector<ValueId>> find_sections(const Function& function) {
  std::map<ValueId, std::vector<ValueId>> sections;
  std::map<BlockId, std::vector<ValueId>> held_at{{0, {}}};
  for (const BlockId block : function.reverse_postorder()) {
    std::vector<ValueId> held = held_at.at(block);
    for (const ValueId id : function.blocks[block].code) {
      if (const ValueId section = step_through(function[id], id, held); section != kNone)
        sections[section].push_back(id);
    }
    for (const Edge& edge : function.blocks[block].edges) held_at.try_emplace(edge.to, held);
  }
  return sections;
}

class Merging : Immovable {
 public:
  Merging(Kernel& kernel, Function& function)
      : kernel_(kernel), function_(function), accumulations_(kernel, function) {}

  /// Either turns some sections into traps, or all into updates.
  void run() {
    for (const auto& [lock, code] : find_sections(function_)) {
      if (!examine(lock, code)) failed_.insert(lock);
    }
    if (failed_.empty()) {
      find_ordered_sums();
      find_conflicts();
    }
    for (const ValueId lock : failed_) trap_at(lock);
    if (failed_.empty()) rewrite();
  }

 private:
  struct Found {
    Accumulation accumulation;
    ValueId lock;
    Update update;
  };

  [[nodiscard]] std::vector<Slot*> slots_of(const Value& value, const Access& access) const {
    std::vector<Slot*> slots;
    for (Node* node : kernel_.nodes(access)) {
      if (node->is_shared())
        slots.push_back(value.field == nullptr ? &node->elements
                                               : &kernel_.graph.slot(*node, *value.field));
    }
    return slots;
  }

  /// Null unless there is just one such object.
  [[nodiscard]] Node* single_object(const Value& lock) const {
    const std::vector<Node*> nodes = kernel_.graph.nodes_in(*function_[lock.operands[0]].points_to);
    return nodes.size() == 1 && nodes[0]->is_single() ? nodes[0] : nullptr;
  }

  bool add(ValueId lock, ValueId store, const std::vector<ValueId>& code) {
    const std::optional<Accumulation> accumulation = accumulations_.at(store, code);
    // A reduction's operator may be run twice.
    if (!accumulation || &function_ != &kernel_.run ||
        !std::ranges::all_of(kernel_.nodes(function_[store].writes), &Node::is_tracked))
      return false;
    Update update{accumulation->op, function_[accumulation->term].type};
    if (const Value& monitor = function_[lock]; monitor.op == Op::kLock) {
      update.lock = single_object(monitor);
      update.locks_own_object = update.lock == nullptr;
      if (update.locks_own_object && monitor.operands[0] != function_[store].operands[0])
        return false;
    }
    found_.push_back({*accumulation, lock, update});
    parts_.insert({accumulation->load, store});
    return true;
  }

  bool examine(ValueId lock, const std::vector<ValueId>& code) {
    const Value& outer = function_[lock];
    const std::size_t earlier = found_.size();
    for (const ValueId id : code) {
      const Value& value = function_[id];
      const bool takes_another =
          value.op == Op::kLock && !value.operands.empty() &&
          (outer.op != Op::kLock ||
           (value.operands != outer.operands &&
            (single_object(value) == nullptr || single_object(value) != single_object(outer))));
      // An atomic's update is merged with no monitor held.
      if (takes_another || (value.op == Op::kAtomic && outer.op == Op::kLock) ||
          value.op == Op::kEnter || value.op == Op::kRecurse)
        return false;
      if (!is_update(value.op) && kernel_.writes_shared_memory(value) && !add(lock, id, code))
        return false;
    }
    const auto can_change = [&](ValueId id) {
      const Value& value = function_[id];
      return !parts_.contains(id) && !slots_of(value, value.reads).empty() &&
             (value.field == nullptr || !value.field->is(kFinal));
    };
    if (std::ranges::none_of(code, can_change)) return true;
    const bool updates = found_.size() > earlier;
    if (outer.op == Op::kAtomic && updates) return true;
    std::ranges::copy_if(code, std::back_inserter(watched_reads_), can_change);
    if (outer.op == Op::kAtomic) return true;
    // What the lock guards may be half changed when the heap is read, so that is read again under
    // it. Two monitors are never held at once.
    Node* guard = single_object(outer);
    if (!updates || guard == nullptr) return updates;
    if (guard_ == nullptr) guard_ = guard;
    return guard_ == guard;
  }

  /// If each element gives a place one term at most, the JVM's order of them is left to chance.
  void find_ordered_sums() {
    const Loops loops(function_);
    const auto kind_of = [&](const Found& found) {
      return std::pair(function_[found.accumulation.store].field, found.update.type);
    };
    // Two names may be one object, so only the field and the type tell places apart.
    std::map<std::pair<const Field*, Type>, int> terms;
    std::vector<Found*> sums;
    for (Found& found : found_) {
      const Value& store = function_[found.accumulation.store];
      const Type type = found.update.type;
      if (found.update.op != Op::kAdd || (type != Type::kFloat && type != Type::kDouble) ||
          function_[found.lock].op != Op::kLock)
        continue;
      const bool repeats = loops.around(store.block) != nullptr || !loops.is_reducible() ||
                           kernel_.sites[store.site].recursive;
      terms[kind_of(found)] += repeats ? 2 : 1;
      sums.push_back(&found);
    }
    for (Found* sum : sums) sum->update.keeps_order = terms.at(kind_of(*sum)) > 1;
  }

  /// The card's copy of an updated place is good for one operation, and for nothing else.
  void find_conflicts() {
    std::map<const Slot*, Update> updates;
    std::set<const Slot*> conflicts;
    for (const auto& [accumulation, lock, update] : found_) {
      const Value& store = function_[accumulation.store];
      for (const Slot* slot : slots_of(store, store.writes)) {
        if (updates.try_emplace(slot, update).first->second != update) conflicts.insert(slot);
      }
    }
    for (const Function* function : kernel_.functions()) {
      for (const ValueId id : function->instructions()) {
        if (function == &function_ && parts_.contains(id)) continue;
        const Value& value = (*function)[id];
        for (const Access& access : {value.reads, value.writes})
          std::ranges::copy(slots_of(value, access), std::inserter(conflicts, conflicts.end()));
      }
    }
    for (const Found& found : found_) {
      const Value& store = function_[found.accumulation.store];
      if (std::ranges::any_of(slots_of(store, store.writes),
                              [&](const Slot* slot) { return conflicts.contains(slot); }))
        failed_.insert(found.lock);
    }
  }

  void trap_at(ValueId lock) {
    Value& value = function_[lock];
    Block& block = function_.blocks[value.block];
    const auto at = std::ranges::find(block.code, lock);
    if (at == block.code.end()) return;
    block.code.erase(at + 1, block.code.end());
    block.edges.clear();
    value.op = Op::kTrap;
    value.operands.clear();
    kernel_.stops.emplace(value.number(), Trap::Kind::kUnsupported);
    kernel_.program.traps_where_java_throws = false;
  }

  void rewrite() {
    for (const auto& [accumulation, lock, update] : found_) {
      Value& store = function_[accumulation.store];
      store.op = store.op == Op::kStore ? Op::kUpdate : Op::kUpdateField;
      store.by = update.op;
      store.keeps_order = update.keeps_order;
      store.stored = update.type;
      store.operands.back() = accumulation.term;
      if (accumulation.negates) {
        std::vector<ValueId>& code = function_.blocks[store.block].code;
        store.operands.back() = function_.add(store.block, {.op = Op::kNeg,
                                                            .type = update.type,
                                                            .operands = {accumulation.term},
                                                            .site = store.site});
        code.insert(std::ranges::find(code, accumulation.store), store.operands.back());
      }
      if (accumulation.test != kNone) {
        const BlockId before = Dominators(function_).predecessors(store.block).front();
        const bool is_first = function_.blocks[before].edges[0].to == store.block;
        function_.terminator(before).operands[0] = function_.constant(Type::kInt, is_first ? 1 : 0);
      }
      for (Slot* slot : slots_of(store, store.writes)) slot->update = update;
      if (update.lock != nullptr) kernel_.graph.nodes()[update.lock->id].is_lock = true;
      kernel_.program.counts |= std::ranges::any_of(
          kernel_.nodes(store.writes),
          [](const Node* node) { return node->is_single() && !node->is_array(); });
    }
    if (guard_ != nullptr) guard_->guards_reads = true;
    for (const ValueId id : watched_reads_) {
      for (Slot* slot : slots_of(function_[id], function_[id].reads)) slot->watched = true;
    }
    for (Block& block : function_.blocks) {
      std::erase_if(block.code, [&](ValueId id) { return brackets(function_[id].op); });
    }
  }

  Kernel& kernel_;
  Function& function_;
  const Accumulations accumulations_;
  std::vector<Found> found_;
  /// Their loads and stores.
  std::set<ValueId> parts_;
  std::vector<ValueId> watched_reads_;
  Node* guard_ = nullptr;
  std::set<ValueId> failed_;
};

}  // namespace

void merge_updates(Kernel& kernel) {
  for (Function* function : kernel.functions()) {
    const auto is_bracket = [&](ValueId id) { return brackets((*function)[id].op); };
    while (std::ranges::any_of(function->instructions(), is_bracket)) {
      Merging(kernel, *function).run();
      simplify(*function, kernel);
    }
  }
}

}  // namespace offload::compiler

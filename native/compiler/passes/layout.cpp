#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "compiler/passes/passes.hpp"
#include "device/units.hpp"

namespace offload::compiler {
namespace {

using Storage = Node::Storage;

// Each level multiplies the values that stand for an object, and a list has no last level.
constexpr int kDeepestValue = 3;
// Beyond this the driver sets more memory aside for every thread that the card can run.
constexpr std::size_t kMostLocalBytes = 768;

class Layout : Immovable {
 public:
  explicit Layout(Kernel& kernel) : kernel_(kernel), graph_(kernel.graph) {
    for (Node& node : graph_.nodes()) {
      if (node.type != nullptr && !node.is_value())
        (node.is_new() ? made_ : shared_).push_back(&node);
    }
  }

  void run() {
    complete_results();
    lay_out_records();
    note_writes();
    read_code();
    do choose_values();
    while (!values_are_shallow());
    choose_storage();
    note_sets_of_fields();
    keep_locals_apart();
    kernel_.program.uses_arena = recurs_ || std::ranges::any_of(made_, &Node::is_in_arena);
    kernel_.program.makes_results = std::ranges::any_of(made_, &Node::is_result);
    kernel_.program.traps_where_java_throws &= !kernel_.program.uses_arena;
  }

 private:
  /// The JVM tells what it is given only by its class, so all those of one have the same fields.
  void complete_results() {
    std::map<const Class*, std::vector<const Field*>> fields;
    auto results = made_ | std::views::filter(&Node::escapes);
    for (const Node* node : results) {
      for (const Slot& slot : node->fields) fields[node->type].push_back(slot.field);
    }
    for (Node* node : results) {
      for (const Field* field : fields[node->type]) graph_.slot(*node, *field);
    }
  }

  void lay_out_records() {
    for (const Node& node : graph_.nodes()) {
      for (const Slot& slot : node.fields) {
        kernel_.offsets[slot.field] = 0;
        if (slot.update && slot.update->keeps_order) paired_.insert(slot.field);
      }
    }
    for (Node& node : graph_.nodes()) {
      if (node.type == nullptr || node.is_array()) continue;
      node.record_bytes = record_bytes(*node.type, node.origin == Node::Origin::kStatics);
      if (!node.is_new() || !node.escapes) continue;
      for (Slot& slot : node.fields) slot.offset = kernel_.offsets.at(slot.field);
    }
  }

  /// Only the fields that the code uses take room. Those of a superclass come first.
  std::size_t record_bytes(Class& type, bool statics) {
    std::size_t end =
        statics || type.superclass() == nullptr ? 0 : record_bytes(*type.superclass(), false);
    // The declared ones lie in one vector, so the map has them in their order.
    std::vector<const Field*> own;
    for (const auto& [field, offset] : kernel_.offsets) {
      if (field->owner == &type && field->is(kStatic) == statics) own.push_back(field);
    }
    std::ranges::sort(own, {}, [](const Field* field) {
      return std::pair(field->source == Field::Source::kDeclared ? "" : field->name, field);
    });
    for (const Field* field : own) {
      const std::size_t bytes = width(field->type());
      end = (kernel_.offsets[field] = round_up(end, bytes)) +
            bytes * (paired_.contains(field) ? 2 : 1);
    }
    return end;
  }

  void note_writes() {
    std::size_t& granule = kernel_.program.granule;
    const auto note = [&](Type type) {
      granule = std::min(granule == 0 ? width(Type::kLong) : granule, width(type));
    };
    std::set<const Field*> written;
    for (const Node* node : shared_) {
      if (node->elements.written && node->is_tracked()) note(node->element_type);
      for (const Slot& slot : node->fields) {
        if (slot.written) written.insert(slot.field);
      }
    }
    for (const Field* field : written) {
      note(field->type());
      for (Node* node : shared_) {
        if (has_field(*node, *field)) {
          node->written_fields.emplace_back(field, kernel_.offsets.at(field));
        }
      }
    }
  }

  static bool has_field(const Node& node, const Field& field) {
    if (node.origin == Node::Origin::kStatics) return field.is(kStatic) && field.owner == node.type;
    return !field.is(kStatic) && !node.is_array() && node.type->is_subtype_of(*field.owner);
  }

  /// Finds the lengths of new arrays, and the points-to sets that there are.
  void read_code() {
    for (Node* node : made_) node->constant_length = 0;
    for (const Function* function : kernel_.functions()) {
      for (const BlockId block : function->reverse_postorder()) {
        for (const ValueId id : function->blocks[block].parameters) {
          sets_.insert((*function)[id].points_to);
        }
      }
      for (const ValueId id : function->instructions()) {
        const Value& value = (*function)[id];
        sets_.insert({value.points_to, value.reads.nodes, value.writes.nodes});
        if (value.op == Op::kNewArray) note_lengths(*function, value);
        recurs_ |= value.op == Op::kEnter;
      }
    }
    sets_.erase(nullptr);
  }

  void note_lengths(const Function& function, const Value& allocation) {
    Node* node = &graph_.nodes()[allocation.number()];
    for (const ValueId operand : allocation.operands) {
      const std::int64_t length = function.constant_of(operand).value_or(-1);
      node->constant_length = length < 0 ? std::nullopt : std::optional(static_cast<int>(length));
      node = node->next_dimension;
    }
  }

  /// An object that never changes, and whose identity is never asked for, need lie nowhere.
  void choose_values() {
    NodeSet in_memory;
    for (const Node* node : made_) {
      if (node->needs_address || node->is_array()) in_memory.insert(node->id);
    }
    in_memory = graph_.reachable_from(in_memory);
    for (Node* node : made_) {
      node->storage = in_memory.contains(node->id) ? Storage::kArena : Storage::kValue;
    }
  }

  /// Otherwise it gives an address to those that nest too deep.
  bool values_are_shallow() {
    std::vector<Node*> deeper = made_;
    std::erase_if(deeper, [](const Node* node) { return !node->is_value(); });
    for (int depth = 0; depth < kDeepestValue; ++depth) {
      NodeSet below;
      for (const Node* node : deeper) below.insert(node->id);
      std::erase_if(deeper, [&](const Node* node) { return !contents_of(*node).meets(below); });
    }
    for (Node* node : deeper) node->needs_address = true;
    return deeper.empty();
  }

  void choose_storage() {
    std::size_t local_bytes = 0;
    for (Node* node : made_) {
      if (node->escapes) node->storage = Storage::kResult;
      if (node->escapes || node->is_value() || graph_.reachable_from(node->held).contains(node->id))
        continue;
      const bool fixed = !node->is_array() || (node->constant_length && !node->rows);
      // An address may pass through the stack of a recursion. See keep_locals_apart.
      const bool local = fixed && !recurs_ && local_bytes + node->fixed_bytes() <= kMostLocalBytes;
      node->storage = local ? Storage::kLocal : Storage::kReused;
      if (local) local_bytes += node->fixed_bytes();
    }
  }

  /// Where objects that lie nowhere meet, so do the values of each of their fields.
  void note_sets_of_fields() {
    for (std::vector pending(sets_.begin(), sets_.end()); !pending.empty();) {
      std::map<const Field*, NodeSet> by_field;
      for (const Node* node : graph_.nodes_in(*pending.back())) {
        for (const Slot& slot : node->fields) {
          if (node->is_value() && slot.place != nullptr) {
            by_field[slot.field].insert(slot.place->contents);
          }
        }
      }
      pending.pop_back();
      for (const auto& [field, contents] : by_field) {
        const auto [set, added] = sets_.insert(graph_.intern(contents));
        if (added) pending.push_back(*set);
      }
    }
  }

  /// NVRTC 13.0 can take a pointer that is either local or global for a global one, and the kernel
  /// then faults. So no local address may meet one of another kind, or pass through memory.
  void keep_locals_apart() {
    const auto is_local = [](const Node* node) { return node->storage == Storage::kLocal; };
    const auto move_to_arena = [&](const NodeSet& set) {
      std::vector<Node*> nodes = graph_.nodes_in(set);
      std::erase_if(nodes, std::not_fn(is_local));
      for (Node* node : nodes) node->storage = Storage::kReused;
      return !nodes.empty();
    };
    NodeSet stored;
    for (const Node* node : made_) {
      if (!node->is_value()) stored.insert(contents_of(*node));
    }
    move_to_arena(graph_.reachable_from(stored));
    for (bool changed = true; std::exchange(changed, false);) {
      for (const NodeSet* set : sets_) {
        if (!std::ranges::all_of(graph_.nodes_in(*set), is_local)) changed |= move_to_arena(*set);
      }
    }
  }

  Kernel& kernel_;
  /// The fields of sums that keep their order.
  std::set<const Field*> paired_;
  ObjectGraph& graph_;
  std::vector<Node*> made_;
  std::vector<Node*> shared_;
  std::set<const NodeSet*> sets_;
  bool recurs_ = false;
};

}  // namespace

void lay_out(Kernel& kernel) { Layout(kernel).run(); }

}  // namespace offload::compiler

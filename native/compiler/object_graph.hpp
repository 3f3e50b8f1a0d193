// The objects that a kernel can meet, grouped by how it comes by them.
//
// A Node stands for the objects of one class that lie at one Place in the heap, or that one `new`
// makes. The translator adds the places that the code reads. A walk of the live heap then adds the
// classes that it finds there, which may lead to more code, until neither has anything to add. The
// kernel is right for every heap whose walk would add nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "compiler/classes.hpp"
#include "compiler/input_sum.hpp"
#include "compiler/ir/op.hpp"
#include "compiler/node_set.hpp"

namespace offload::compiler {

inline constexpr std::size_t kMostNodes = 1024;

struct Node;

struct Place {
  /// It holds one reference, not one in each of many objects or elements.
  bool single = false;
  /// Null for a root, and for a place that many owners share.
  const Node* owner = nullptr;
  NodeSet contents{};
  /// The heap nodes among the contents.
  std::vector<Node*> found{};
  /// Where a root lies among the kernel's inputs, if the kernel uses it.
  std::optional<std::size_t> input{};
};

/// How a kernel changes a place that other threads change too. The card's copy starts from the
/// operation's identity, and what it comes to is merged into the heap.
struct Update {
  Op op;
  /// Of the operands. A DoubleAdder keeps a double in a long. A reference is cleared by an int.
  Type type;
  /// The one object whose monitor guards the place. With neither, the merge is atomic.
  const Node* lock = nullptr;
  bool locks_own_object = false;
  /// A floating-point sum to which one element may add several terms. The card keeps a second
  /// number behind each, which starts from the heap's value and so is rounded as the JVM's is.
  bool keeps_order = false;

  /// Of one number's room on the card.
  [[nodiscard]] std::size_t bytes() const { return width(type) * (keeps_order ? 2 : 1); }
  bool operator==(const Update&) const = default;
};

/// A field or the elements of a Node.
struct Slot {
  const Field* field = nullptr;
  bool read = false;
  bool written = false;
  /// For references.
  Place* place = nullptr;
  /// Where a field's value goes, among the kernel's inputs and in the object's record.
  std::optional<std::size_t> input{};
  std::optional<std::size_t> offset{};
  std::optional<Update> update{};
  /// It is volatile, or is read under a lock, so a call must notice if another thread changes it.
  bool watched = false;
};

struct Node {
  enum class Origin : std::uint8_t { kNowhere, kHeap, kStatics, kNew };
  /// Where the objects of a `new` are kept.
  enum class Storage : std::uint8_t {
    kUndecided,
    kValue,   ///< Nowhere: each field is a value of its own, or no such object is made.
    kLocal,   ///< In one variable of the thread, since no two are alive at once.
    kReused,  ///< The same, but in the thread's arena, since the size is large or varies.
    kArena,   ///< Each in new room in the arena.
    kResult,  ///< Each in new room among the results, from which the JVM makes its own.
  };

  NodeId id = 0;
  Origin origin = Origin::kNowhere;
  Class* type = nullptr;
  /// What references carry for the class; never 0.
  int class_id = 0;
  /// The type of the elements, or void.
  Type element_type = Type::kVoid;
  /// For a primitive array on the heap: no read sees what it held before the call.
  bool overwritten = false;
  /// For the same: the kernel is faster if it starts at a multiple of 16 bytes.
  bool is_loaded_wide = false;
  /// Some Update needs its monitor.
  bool is_lock = false;
  /// A lock under which the code also reads what can change. A kernel has at most one.
  bool guards_reads = false;
  /// On the heap: the code compares it with another, so each object must be sent once.
  bool compared = false;
  /// The kernel gives it to the JVM, as a result or in the heap.
  bool escapes = false;
  /// The nodes as which a survey has met the same objects, itself among them if there are any.
  NodeSet twins{};
  Place* place = nullptr;
  std::deque<Slot> fields{};
  Slot elements{};
  /// For a string constant or a class literal.
  const Field* constant = nullptr;

  /// For a primitive array on the heap or a DeviceArray: all its accesses, if they are affine with
  /// one stride.
  std::vector<AffineAccess> reach{};
  std::size_t record_bytes = 0;
  /// The fields of this class that are written on the heap, at this node or another, and where
  /// they lie in the record.
  std::vector<std::pair<const Field*, std::size_t>> written_fields{};

  // For a `new`.
  bool needs_address = false;
  /// A field is set outside its constructors.
  bool changes_later = false;
  /// It stands for all the rows of a two-dimensional array.
  bool rows = false;
  /// For an array of several dimensions, the node of the next.
  Node* next_dimension = nullptr;
  /// What the code still holds when it allocates.
  NodeSet held{};
  std::optional<int> constant_length{};
  Storage storage = Storage::kUndecided;

  [[nodiscard]] bool is_array() const { return element_type != Type::kVoid; }
  [[nodiscard]] bool is_new() const { return origin == Origin::kNew; }
  /// Other threads can reach it.
  [[nodiscard]] bool is_shared() const { return !is_new(); }
  [[nodiscard]] bool is_written() const {
    return is_shared() && (elements.written || std::ranges::any_of(fields, &Slot::written));
  }
  [[nodiscard]] bool is_value() const { return storage == Storage::kValue; }
  [[nodiscard]] bool is_result() const { return storage == Storage::kResult; }
  [[nodiscard]] bool needs_own_address() const { return compared || escapes; }
  [[nodiscard]] bool is_in_arena() const {
    return storage == Storage::kReused || storage == Storage::kArena;
  }
  [[nodiscard]] bool is_resident() const { return type->resident_elements() != Type::kVoid; }
  /// Whether a write must be flagged, to be copied back.
  [[nodiscard]] bool is_tracked() const { return !is_new() && !is_resident(); }
  /// Of one object of a `new`, whose length must be constant if it is an array.
  [[nodiscard]] std::size_t fixed_bytes() const {
    return is_array() ? static_cast<std::size_t>(constant_length.value_or(0)) * width(element_type)
                      : record_bytes;
  }
  [[nodiscard]] bool is_single() const { return place != nullptr && place->single; }
};

/// What the node's fields or elements may refer to.
NodeSet contents_of(const Node& node);

class ObjectGraph : Immovable {
 public:
  ObjectGraph();

  Place& add_root();
  [[nodiscard]] Place& root(std::size_t number) { return *roots_.at(number); }
  [[nodiscard]] std::size_t number_of_root(const Place& root) const;
  /// The holder of a class's static fields.
  Node& statics_of(Class& type);
  /// The node for the objects of `type` that a walk finds at `place`.
  Node& add_found(Place& place, Class& type);
  Node& add_allocation(Class& type);
  /// The one field that is made up like this. Its name is added.
  const Field& made_up_field(Field like);

  Slot& slot(Node& node, const Field& field);
  Slot& elements(Node& array);
  void make_twins(std::span<const Node* const> nodes);

  [[nodiscard]] std::deque<Node>& nodes() { return nodes_; }
  [[nodiscard]] const std::deque<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const std::vector<Node*>& statics() const { return statics_; }
  /// Leaves out null and the opaque node.
  [[nodiscard]] std::vector<Node*> nodes_in(const NodeSet& set);
  /// `set`, and all that it leads to through objects that the kernel makes.
  [[nodiscard]] NodeSet reachable_from(NodeSet set);
  /// The graph's one copy of the set.
  const NodeSet* intern(const NodeSet& set) { return &*sets_.insert(set).first; }

  /// The fields that have an Update at some node.
  std::set<const Field*> updated_fields;
  /// What the kernel stores in each field of objects on the heap. One object may be met as several
  /// nodes, so this is not kept by place.
  std::map<const Field*, Place> stored_in_fields;
  /// What the code passes to Unchanging.mark.
  NodeSet unchanging;
  /// The JVM will run some elements a second time; see Shortlist.java.
  bool is_run_again = false;
  /// The kernel gives references to the JVM, as results or in the heap.
  bool has_results = false;
  /// One array is read through one node and written through another.
  bool aliased = false;

 private:
  int class_id_of(Class& type);
  Node& add_node(Node::Origin origin, Class& type, Place* place);
  Place& place_in(const Node& owner, const Field* field);

  std::deque<Node> nodes_;
  std::deque<Place> places_;
  std::vector<Place*> roots_;
  std::set<NodeSet> sets_;
  std::map<Class*, int> class_ids_;
  std::vector<Node*> statics_;
  std::map<const Field*, Place*> shared_places_;
  std::deque<Field> made_up_fields_;
};

}  // namespace offload::compiler

#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <vector>

#include "compiler/object_graph.hpp"

namespace offload::compiler {

/// Decides where each object of a settled graph is kept, and where its fields lie.
///
/// A temporary object that never changes and whose identity is never asked for is held by value,
/// in registers. Its fields are members of a struct derived from Ref. A value may hold values, so
/// there is a struct for each level of nesting; level 0 is Ref itself.
class Layout {
 public:
  explicit Layout(ObjectGraph& graph);

  [[nodiscard]] std::size_t offset(const Field& field) const { return offsets_.at(&field); }
  [[nodiscard]] bool is_written_on_heap(const Field& field) const {
    return written_.contains(&field);
  }
  /// Whether some code may write the field of one of these, or if that is null its elements.
  [[nodiscard]] bool may_change(const std::vector<Node*>& nodes, const Field* field) const;
  /// The width of the narrowest write to the heap, or 0 if there is none.
  [[nodiscard]] std::size_t granule() const { return granule_; }

  /// The level of the struct that can hold a reference to any of these.
  [[nodiscard]] int level(const NodeSet& nodes) const;
  /// The level of the struct that has the field as a member.
  [[nodiscard]] int level(const Field& field) const { return levels_.at(&field); }
  [[nodiscard]] const std::vector<const Field*>& value_fields() const { return value_fields_; }

 private:
  void lay_out_records();
  std::size_t record_bytes(Class& type, bool statics);
  void choose_values();
  bool find_levels();
  void choose_storage();
  void keep_locals_apart();

  ObjectGraph& graph_;
  std::map<const Field*, std::size_t> offsets_;
  std::set<const Field*> written_;
  std::size_t granule_ = 0;
  std::map<const Field*, int> levels_;
  std::vector<const Field*> value_fields_;
};

/// The bytes of one object of a `new`, whose length must be constant if it is an array.
std::size_t fixed_bytes(const Node& node);

}  // namespace offload::compiler

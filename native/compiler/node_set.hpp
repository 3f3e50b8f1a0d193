#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <vector>

namespace offload::compiler {

using NodeId = std::size_t;

inline constexpr NodeId kNull = 0;
/// Constants that a kernel lacks, such as method handles. They may be passed around and nothing
/// else.
inline constexpr NodeId kOpaque = 1;

/// A points-to set. Nearly all have one or two nodes.
class NodeSet {
 public:
  NodeSet() = default;
  NodeSet(std::initializer_list<NodeId> ids) {
    for (const NodeId id : ids) insert(id);
  }

  [[nodiscard]] bool contains(NodeId id) const { return std::ranges::binary_search(ids_, id); }
  [[nodiscard]] bool meets(const NodeSet& other) const {
    return std::ranges::any_of(ids_, [&](NodeId id) { return other.contains(id); });
  }
  [[nodiscard]] bool empty() const { return ids_.empty(); }
  [[nodiscard]] auto begin() const { return ids_.begin(); }
  [[nodiscard]] auto end() const { return ids_.end(); }

  /// These two return whether the set has grown.
  bool insert(NodeId id) {
    const auto at = std::ranges::lower_bound(ids_, id);
    if (at != ids_.end() && *at == id) return false;
    ids_.insert(at, id);
    return true;
  }
  bool insert(const NodeSet& more) {
    bool grew = false;
    for (const NodeId id : more) grew |= insert(id);
    return grew;
  }
  void erase(NodeId id) { std::erase(ids_, id); }

  auto operator<=>(const NodeSet&) const = default;

 private:
  std::vector<NodeId> ids_;
};

}  // namespace offload::compiler

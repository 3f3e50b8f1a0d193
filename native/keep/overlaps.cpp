#include "keep/overlaps.hpp"

#include <algorithm>
#include <vector>

namespace offload {
namespace {

/// Opens its survey only if it is asked.
class Graph {
 public:
  Graph(KeptGraph& kept, bool is_used, bool needs_identities)
      : kept_(&kept), is_used_(is_used), needs_identities_(needs_identities) {}

  [[nodiscard]] KeptGraph& kept() const { return *kept_; }
  [[nodiscard]] bool is_used() const { return is_used_; }
  HeapSurvey& survey() { return *(survey_ != nullptr ? survey_ : survey_ = kept_->survey()); }

  bool has(const KeptArray& array) {
    return std::ranges::count(kept_->kinds(), array.type(), &KeptGraph::Kind::elements) > 0 &&
           survey().find(array.array());
  }

  /// Whether a second copy of such an object could be told from one that it has.
  [[nodiscard]] bool would_clash(const FoundObject& found, const HeapImage::Object& object) const {
    if (!is_used_ && !(found.node->is_array() && (object.read || object.written))) return false;
    return std::ranges::any_of(kept_->kinds(), [&](const KeptGraph::Kind& kind) {
      return ((kind.has_identity && needs_identities_) || object.written) &&
             kind.name == found.node->type->name();
    });
  }

 private:
  KeptGraph* kept_;
  bool is_used_;
  bool needs_identities_;
  std::unique_ptr<HeapSurvey> survey_;
};

bool resolve_single_objects(HeapWalk& walk, Graph& graph) {
  for (std::size_t index = 0; index < walk.found().size(); ++index) {
    const FoundObject& found = walk.found()[index];
    const HeapImage::Object& object = walk.image().objects[index];
    if (found.handle == nullptr || !graph.would_clash(found, object)) continue;
    const std::optional<DevicePointer> there = graph.survey().find(found.handle);
    if (!there) continue;
    if (object.read || object.written || object.is_kept || found.node->is_array()) return false;
    walk.image().keep(index, *there);
  }
  return true;
}

}  // namespace

bool resolve_overlaps(HeapWalk& walk, std::span<const UsedGraph> used,
                      std::span<const HeldData> held) {
  std::vector<Graph> graphs;
  for (const UsedGraph& one : used) {
    // The heap's own objects are then out of date.
    const bool is_deferred = std::ranges::any_of(held, [&](const HeldData& other) {
      return other.is_deferred() && other.graph() == one.graph;
    });
    graphs.emplace_back(*one.graph, true, one.needs_identities || is_deferred);
  }
  std::vector<const KeptArray*> arrays;
  for (const HeldData& one : held) {
    if (!one.is_deferred()) continue;
    if (one.array() != nullptr) {
      arrays.push_back(one.array());
    } else if (std::ranges::count(used, one.graph(), &UsedGraph::graph) == 0) {
      graphs.emplace_back(*one.graph(), false, true);
    }
  }

  HeapSurvey* own = walk.has_surveyed() ? walk.survey() : nullptr;
  const auto own_has = [&](const KeptArray* array) {
    return own->find(array->array()).has_value();
  };
  if (own != nullptr && std::ranges::any_of(arrays, own_has)) return false;
  for (auto graph = graphs.begin(); graph != graphs.end(); ++graph) {
    const auto has = [&](const KeptArray* array) { return graph->has(*array); };
    const auto overlaps = [&](const Graph& other) { return graph->kept().overlaps(other.kept()); };
    if (graph->is_used() &&
        (std::ranges::any_of(arrays, has) || std::any_of(graph + 1, graphs.end(), overlaps)))
      return false;
    if ((own != nullptr && own->overlaps(graph->survey())) || !resolve_single_objects(walk, *graph))
      return false;
  }
  return true;
}

}  // namespace offload

#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "keep/kept_array.hpp"
#include "keep/kept_graph.hpp"

namespace offload {

/// A copy that a Deferral vouches for, and its original, which it keeps alive.
struct HeldData {
  HeldData(std::shared_ptr<KeptData> kept, KeptHeap& heap);

  [[nodiscard]] KeptArray* array() const { return dynamic_cast<KeptArray*>(copy.get()); }
  [[nodiscard]] KeptGraph* graph() const { return dynamic_cast<KeptGraph*>(copy.get()); }
  /// Whether kernels write it, so that the heap is out of date.
  [[nodiscard]] bool is_deferred() const { return on_heap != nullptr; }

  /// Where the copy has a place that the host uses.
  struct Whereabouts {
    /// Of an element that it has exactly once.
    std::optional<std::size_t> offset{};
    /// Otherwise: whether it may depend on the place.
    bool may_depend = false;
  };
  [[nodiscard]] Whereabouts find(const HeapPlace& place, KeptHeap& heap) const;

  std::shared_ptr<KeptData> copy;
  /// Null for native memory.
  std::unique_ptr<Anchor> original;
  /// For a graph.
  std::unique_ptr<HeapSurvey> survey;
  /// On the card: what the heap has, from which the changes are found. And their width.
  std::unique_ptr<MemoryPool::Block> on_heap;
  std::size_t width = 0;
  /// Since the last write-back.
  bool is_used = true;
};

/// Brings what kernels have changed in the deferred ones to the heap. All of it has reached the
/// host before the heap is touched, so after an exception that is as it was.
void write_back(GpuContext& context, std::span<const HeldData> held);

/// What that needs of pinned memory, for a copy of this size.
std::size_t pinned_to_write_back(std::size_t bytes);

}  // namespace offload

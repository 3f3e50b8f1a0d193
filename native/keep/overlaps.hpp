#pragma once

#include <cstddef>
#include <span>

#include "heap/heap_walk.hpp"
#include "keep/held_data.hpp"

namespace offload {

struct UsedGraph {
  /// Its array, in the walk.
  std::size_t object;
  KeptGraph* graph;
  /// The copy may have been made for another kernel, which could tell more than this one.
  bool needs_identities;
};

/// A kept graph has been surveyed by itself. So an object may lie both in it and elsewhere among a
/// call's, or a call may take from the heap what is deferred under another name.
///
/// An object that the kernel only compares is given the address that it has in the graph. Returns
/// false if there is any other such case that the kernel could notice.
bool resolve_overlaps(HeapWalk& walk, std::span<const UsedGraph> used,
                      std::span<const HeldData> held);

}  // namespace offload

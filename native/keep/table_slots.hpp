#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "keep/page_watch.hpp"

namespace offload {

/// The bits of a kept table's references, as they were when its windows were traced. Once a
/// collector has moved the table, no watch can say which of them have changed, but a comparison
/// can.
class TableSlots {
 public:
  /// Of the references, on the heap.
  explicit TableSlots(Range addresses) : addresses_(addresses), bits_(addresses.bytes()) {}

  [[nodiscard]] Range pages() const;
  /// Those on which nothing else lies.
  [[nodiscard]] Range own_pages() const;

  void note_written(const RangeSet& pages);
  /// Precedes a trace. Watches and reads those that have been written.
  [[nodiscard]] bool read(PageWatch::Area& area);

  /// What depended on these pages before a move to `addresses` depends on those afterwards.
  [[nodiscard]] RangeSet after_move(RangeSet pages, Range addresses) const;
  /// Returns the new pages whose references differ from the old, or nothing if that is not known.
  std::optional<RangeSet> move(Range addresses, PageWatch::Area& area);

 private:
  Range addresses_;
  std::vector<std::byte> bits_;
  RangeSet unread_{pages()};
};

}  // namespace offload

// The host's side of compiler::Update. Numbers are given as their bits, in the first bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <span>
#include <utility>

#include "heap/heap_image.hpp"

namespace offload {

/// Of a slot that has one.
inline const compiler::Update& update_of(const compiler::Slot& slot) {
  return *slot.update;  // NOLINT(bugprone-unchecked-optional-access)
}

std::uint64_t identity_of(const compiler::Update& update);
void fill_with_identity(const compiler::Update& update, std::span<std::byte> numbers);
/// For a sum that keeps its order. The heap's values lie in the second half, and each is moved
/// behind an identity.
void pair_with_identity(const compiler::Update& update, std::span<std::byte> pairs);

struct Change {
  /// What the updates have come to, from the identity.
  std::uint64_t term = 0;
  /// For a sum that keeps its order: the heap's value, and what the updates have made of that.
  std::uint64_t before = 0;
  std::uint64_t after = 0;
};

/// What a number on the heap becomes, by Java's rules. Other threads may have changed it too.
std::uint64_t merged(const compiler::Update& update, std::uint64_t now, Change change);

/// Calls `merge` with the index and the Change of each number that has one.
template <class Merge>
void for_each_change(const compiler::Update& update, Changes changes, const Merge& merge) {
  const std::size_t width = compiler::width(update.type);
  const std::uint64_t identity = identity_of(update);
  for (std::size_t index = 0, at = 0; at < changes.after.size(); ++index, at += update.bytes()) {
    Change change;
    std::memcpy(&change.term, &changes.after[at], width);
    if (change.term == identity) continue;
    if (update.keeps_order) {
      std::memcpy(&change.before, &changes.before[at + width], width);
      std::memcpy(&change.after, &changes.after[at + width], width);
    }
    merge(index, change);
  }
}

/// The places that one call updates.
class UpdatedPlaces {
 public:
  /// By the object's index, and the field or null.
  using Slots = std::map<std::pair<std::size_t, const compiler::Field*>, const compiler::Slot*>;

  /// For every use of what may be such a place. Throws compiler::Refusal if it has two uses that
  /// differ, as when two names for one object are updated and read.
  void note_use(std::size_t object, const compiler::Slot& slot);
  void note_lock(const compiler::Node& node, std::size_t object) { locks_[&node] = object; }

  [[nodiscard]] const Slots& slots() const { return slots_; }
  /// Where a place lies in an image that has been laid out.
  static Range range_of(const HeapImage& image, const Slots::value_type& place);

  /// Runs `commit`, which may throw, and then merges. `written` is the image's written range, as
  /// the kernel has left it. What one monitor guards is merged while that is held, and no two are
  /// held at once. One whose places have no changes is not entered, since no element may have
  /// needed it.
  ///
  /// If `watches`, every block that was running under those monitors has ended before `commit`, and
  /// the one that guards reads is held from then until its own merge.
  void merge_after(const std::function<void()>& commit, bool watches, HeapAccess& heap,
                   const HeapImage& image, std::span<const std::byte> written) const;

 private:
  Slots slots_;
  Slots other_uses_;
  std::map<const compiler::Node*, std::size_t> locks_;
};

}  // namespace offload

#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <optional>
#include <utility>
#include <vector>

namespace offload {

/// The indices of objects by their identity hashes. It is one flat array, since a walk may add
/// millions of them.
class IdentityTable {
 public:
  explicit IdentityTable(std::pmr::memory_resource* memory) : entries_(32, memory) {}

  /// Makes room for that many more.
  void reserve(std::size_t more) {
    const std::size_t wanted = 2 * (size_ + more);
    if (wanted <= entries_.size()) return;
    for (const Entry& entry :
         std::exchange(entries_, Entries(std::bit_ceil(wanted), entries_.get_allocator()))) {
      if (entry.index != kVacant) place(entry);
    }
  }

  void add(std::int32_t hash, std::size_t index) {
    reserve(1);
    place({hash, static_cast<std::uint32_t>(index)});
    ++size_;
  }

  /// The index with that hash for which `is_it` holds, if any.
  template <class Test>
  [[nodiscard]] std::optional<std::size_t> find(std::int32_t hash, const Test& is_it) const {
    for (std::size_t at = home(hash); entries_[at].index != kVacant; at = next(at)) {
      if (entries_[at].hash == hash && is_it(entries_[at].index)) return entries_[at].index;
    }
    return std::nullopt;
  }

 private:
  static constexpr std::uint32_t kVacant = ~0U;

  struct Entry {
    std::int32_t hash = 0;
    std::uint32_t index = kVacant;
  };
  using Entries = std::pmr::vector<Entry>;

  /// The product spreads hashes that are not random, such as addresses.
  [[nodiscard]] std::size_t home(std::int32_t hash) const {
    return (static_cast<std::uint32_t>(hash) * 0x9E3779B97F4A7C15U >> 32U) & (entries_.size() - 1);
  }
  [[nodiscard]] std::size_t next(std::size_t at) const { return (at + 1) & (entries_.size() - 1); }

  void place(const Entry& entry) {
    std::size_t at = home(entry.hash);
    while (entries_[at].index != kVacant) at = next(at);
    entries_[at] = entry;
  }

  /// A power of two of them, at most half in use.
  Entries entries_;
  std::size_t size_ = 0;
};

}  // namespace offload

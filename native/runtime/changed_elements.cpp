#include "runtime/changed_elements.hpp"

#include <algorithm>
#include <cstring>

namespace offload {
namespace {

/// Sets a bit for each element that differs, from bit `first` on, and counts them.
template <std::size_t Width>
std::size_t mark_changes(std::span<const std::byte> now, const std::byte* before, std::size_t first,
                         std::span<std::uint64_t> changed) {
  std::size_t count = 0;
  for (std::size_t at = 0, bit = first; at < now.size();) {
    std::uint64_t& word = changed[bit / 64];
    std::uint64_t bits = 0;
    do {
      const std::uint64_t differs = std::memcmp(&now[at], &before[at], Width) != 0 ? 1 : 0;
      bits |= differs << bit % 64;
      count += differs;
      at += Width;
    } while (++bit % 64 != 0 && at < now.size());
    word |= bits;
  }
  return count;
}

}  // namespace

void ChangedElements::write(std::size_t offset, std::span<const std::byte> from,
                            CopyStyle style) noexcept {
  const auto mark = width_ == 8   ? mark_changes<8>
                    : width_ == 4 ? mark_changes<4>
                    : width_ == 2 ? mark_changes<2>
                                  : mark_changes<1>;
  const std::size_t count = mark(from, &before_[offset], offset / width_, changed_);
  if (count * width_ == from.size()) return array_.write(offset, from, style);
  if (count > 0) array_.write_chosen(offset, from, {width_, changed_});
}

void ChangedElements::undo() noexcept {
  // The collector may have to wait for each.
  constexpr std::size_t kPieceBytes = 128 << 10;
  for (std::size_t at = 0; at < before_.size(); at += kPieceBytes) {
    array_.write_chosen(at, before_.subspan(at, std::min(kPieceBytes, before_.size() - at)),
                        {width_, changed_});
  }
}

}  // namespace offload

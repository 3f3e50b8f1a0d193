#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "transfer/host_array.hpp"

namespace offload {

/// Writes to an array only those elements that differ from what was read of it, since other threads
/// may own the rest. Writes at the same time must not share a group of 64 elements.
class ChangedElements final : public HostArray {
 public:
  ChangedElements(HostArray& array, std::size_t width, std::span<const std::byte> before)
      : array_(array), width_(width), before_(before), changed_(before.size() / width / 64 + 1) {}

  [[nodiscard]] std::size_t bytes() const override { return array_.bytes(); }

  void read(std::size_t offset, std::span<std::byte> to, CopyStyle style) noexcept override {
    array_.read(offset, to, style);
  }

  void write(std::size_t offset, std::span<const std::byte> from,
             CopyStyle style) noexcept override;

  /// Puts back what has been written.
  void undo() noexcept;

 private:
  HostArray& array_;
  const std::size_t width_;
  const std::span<const std::byte> before_;
  std::vector<std::uint64_t> changed_;
};

}  // namespace offload

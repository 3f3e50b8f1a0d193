#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "device/device.hpp"
#include "transfer/host_cpu.hpp"

namespace offload {

inline bool overlap(std::span<const std::byte> one, std::span<const std::byte> other) {
  constexpr std::less kBefore;
  return !one.empty() && !other.empty() && kBefore(one.data(), other.data() + other.size()) &&
         kBefore(other.data(), one.data() + one.size());
}

/// Some elements of an array, with a bit for each.
struct ChosenElements {
  std::size_t width;
  std::span<const std::uint64_t> bits;

  /// Calls `action` with each stretch of chosen elements in `data`, which lies at `offset` in the
  /// array, and with that stretch's offset in the array.
  template <class Action>
  void for_each_run(std::size_t offset, std::span<const std::byte> data,
                    const Action& action) const {
    const std::size_t end = (offset + data.size()) / width;
    const auto is_chosen = [&](std::size_t at) { return (bits[at / 64] >> at % 64 & 1U) != 0; };
    for (std::size_t at = offset / width; at < end; ++at) {
      const std::size_t start = at;
      while (at < end && is_chosen(at)) ++at;
      if (at > start)
        action(start * width, data.subspan(start * width - offset, (at - start) * width));
    }
  }
};

/// The caller's keys or values, which may lie in a heap that moves them. Several threads read or
/// write disjoint ranges at once; offsets and sizes are in bytes, and cover whole elements.
class HostArray : Immovable {
 public:
  virtual ~HostArray() = default;

  [[nodiscard]] virtual std::size_t bytes() const = 0;
  virtual void read(std::size_t offset, std::span<std::byte> to, CopyStyle style) noexcept = 0;
  virtual void write(std::size_t offset, std::span<const std::byte> from,
                     CopyStyle style) noexcept = 0;
  /// As `write`, but leaves the other elements alone.
  virtual void write_chosen(std::size_t offset, std::span<const std::byte> from,
                            const ChosenElements& choice) noexcept {
    choice.for_each_run(offset, from, [&](std::size_t at, std::span<const std::byte> run) {
      write(at, run, CopyStyle::kCached);
    });
  }
  /// What of this range need not cross the link. For an upload, it has been read.
  [[nodiscard]] virtual Strips strips(std::size_t /*offset*/, std::size_t /*bytes*/) const {
    return {};
  }
};

class SpanArray final : public HostArray {
 public:
  explicit SpanArray(std::span<std::byte> memory) : memory_(memory) {}
  /// For an array that is only read.
  explicit SpanArray(std::span<const std::byte> memory)
      // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast)
      : memory_(const_cast<std::byte*>(memory.data()), memory.size()) {}

  [[nodiscard]] std::size_t bytes() const override { return memory_.size(); }

  void read(std::size_t offset, std::span<std::byte> to, CopyStyle style) noexcept override {
    copy_bytes(memory_.subspan(offset, to.size()), to.data(), style);
  }

  void write(std::size_t offset, std::span<const std::byte> from,
             CopyStyle style) noexcept override {
    copy_bytes(from, &memory_[offset], style);
  }

 private:
  std::span<std::byte> memory_;
};

/// A range of another array.
class Window final : public HostArray {
 public:
  Window(HostArray& whole, std::size_t offset, std::size_t bytes)
      : whole_(whole), offset_(offset), bytes_(bytes) {}

  [[nodiscard]] std::size_t bytes() const override { return bytes_; }

  void read(std::size_t offset, std::span<std::byte> to, CopyStyle style) noexcept override {
    whole_.read(offset_ + offset, to, style);
  }

  void write(std::size_t offset, std::span<const std::byte> from,
             CopyStyle style) noexcept override {
    whole_.write(offset_ + offset, from, style);
  }

  [[nodiscard]] Strips strips(std::size_t offset, std::size_t bytes) const override {
    return whole_.strips(offset_ + offset, bytes);
  }

 private:
  HostArray& whole_;
  const std::size_t offset_;
  const std::size_t bytes_;
};

}  // namespace offload

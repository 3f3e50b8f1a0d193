#pragma once

#include <cstddef>
#include <span>

#include "device/device.hpp"
#include "transfer/host_cpu.hpp"

namespace offload {

/// The caller's keys, which may lie in a heap that moves them. Several threads read or write
/// disjoint ranges at once; offsets and sizes are in bytes, and cover whole elements.
class HostArray : Immovable {
 public:
  virtual ~HostArray() = default;

  [[nodiscard]] virtual std::size_t bytes() const = 0;
  virtual void read(std::size_t offset, std::span<std::byte> to, CopyStyle style) noexcept = 0;
  virtual void write(std::size_t offset, std::span<const std::byte> from,
                     CopyStyle style) noexcept = 0;
};

class SpanArray final : public HostArray {
 public:
  explicit SpanArray(std::span<std::byte> memory) : memory_(memory) {}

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

}  // namespace offload

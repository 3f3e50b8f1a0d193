#pragma once

#include <exception>
#include <span>

#include "heap/heap_image.hpp"
#include "transfer/host_array.hpp"
#include "transfer/stretches.hpp"

namespace offload {

/// The stretches of an image that go to the card, end to end.
class SentImage final : public HostArray {
 public:
  SentImage(const HeapImage& image, const Stretches& stretches, HeapBytes& heap)
      : image_(image), stretches_(stretches), heap_(heap) {}

  [[nodiscard]] std::size_t bytes() const override { return stretches_.bytes(); }

  void read(std::size_t offset, std::span<std::byte> to, CopyStyle style) noexcept override {
    stretches_.for_each_part(offset, to.size(), [&](Range part, std::size_t at) {
      image_.read(heap_, part, &to[at], style);
    });
  }

  /// Results come back through WriteBack.
  void write(std::size_t /*offset*/, std::span<const std::byte> /*from*/,
             CopyStyle /*style*/) noexcept override {
    std::terminate();
  }

 private:
  const HeapImage& image_;
  const Stretches& stretches_;
  HeapBytes& heap_;
};

}  // namespace offload

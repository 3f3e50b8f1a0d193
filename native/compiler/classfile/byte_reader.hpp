#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "compiler/types.hpp"

namespace offload::compiler {

/// Reads the big-endian numbers of a class file, and never past the end.
class ByteReader {
 public:
  explicit ByteReader(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

  [[nodiscard]] bool done() const { return position_ == bytes_.size(); }
  [[nodiscard]] int position() const { return static_cast<int>(position_); }

  std::span<const std::uint8_t> take(std::size_t count) {
    if (count > bytes_.size() - position_) throw Refusal("a class's code is cut short");
    position_ += count;
    return bytes_.subspan(position_ - count, count);
  }

  template <class T>
  T read() {
    std::uint64_t value = 0;
    for (const std::uint8_t byte : take(sizeof(T))) value = value << 8U | byte;
    return static_cast<T>(value);
  }

 private:
  std::span<const std::uint8_t> bytes_;
  std::size_t position_ = 0;
};

}  // namespace offload::compiler

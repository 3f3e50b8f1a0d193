#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "keep/kept_data.hpp"

namespace offload {

/// An array of primitives. If it lies where it did and its pages are clean, it is unchanged: a
/// collector that had moved it away and back would have written them.
class KeptArray final : public KeptData {
 public:
  KeptArray(const KeepTerms& terms, Handle array, compiler::Type type, std::size_t bytes);

  [[nodiscard]] Handle array() const override { return array_->handle(); }
  [[nodiscard]] compiler::Type type() const { return type_; }
  [[nodiscard]] int length() const;
  [[nodiscard]] std::unique_ptr<HeapBytes> original() const override;

 private:
  std::optional<RangeSet> take_changes(Range wanted) override;
  bool watch(RangeSet& bytes) override;

  const std::unique_ptr<Anchor> array_;
  const compiler::Type type_;
  /// The addresses of its elements.
  const Range elements_;
};

/// The memory of a buffer or a segment, whichever of them covers it now. It must be watched.
class KeptMemory final : public KeptData {
 public:
  KeptMemory(const KeepTerms& terms, std::span<std::byte> memory);

  /// Whether some of it is a mapped file or shared memory, which can change without a write here.
  static bool is_shared(std::span<std::byte> memory);

  [[nodiscard]] std::span<std::byte> memory() const { return memory_; }
  [[nodiscard]] std::unique_ptr<HeapBytes> original() const override;

 private:
  std::optional<RangeSet> take_changes(Range wanted) override;
  bool watch(RangeSet& bytes) override;

  const std::span<std::byte> memory_;
};

}  // namespace offload

#include "keep/kept_array.hpp"

#include <algorithm>
#include <atomic>
#include <exception>

#include "device/host_os.hpp"
#include "heap/native_memory.hpp"

namespace offload {
namespace {

HeapImage image_of(std::size_t bytes) {
  HeapImage image;
  image.objects.push_back(
      {.kind = HeapImage::Kind::kArray, .read = true, .written = true, .bytes = bytes});
  image.lay_out();
  return image;
}

Range addresses_of(std::span<std::byte> memory) {
  const auto start = reinterpret_cast<std::uintptr_t>(memory.data());
  return {start, start + memory.size()};
}

/// Where some of the bytes at `addresses` lie.
Range pages_of(Range bytes, Range addresses) {
  const Range part =
      Range{addresses.start + bytes.start, addresses.start + bytes.end}.within(addresses);
  return part.is_empty() ? Range() : part.widened(os::kPageBytes);
}

RangeSet pages_of(const RangeSet& bytes, Range addresses) {
  RangeSet pages;
  for (const Range range : bytes.ranges()) pages.add(pages_of(range, addresses));
  return pages;
}

std::optional<RangeSet> changes_in(PageWatch::Area& area, Range wanted, Range addresses) {
  const std::optional<RangeSet> written = area.take_written(pages_of(wanted, addresses));
  if (!written) return std::nullopt;
  RangeSet changes;
  for (const Range pages : written->ranges()) {
    const Range part = pages.within(addresses);
    changes.add(Range{part.start - addresses.start, part.end - addresses.start}.widened(
        HeapImage::kWrittenAlignment));
  }
  return changes;
}

class NativeBytes final : public HeapBytes {
 public:
  explicit NativeBytes(std::byte* start) : start_(start) {}

  void read_array(std::size_t /*object*/, std::size_t offset, std::span<std::byte> to,
                  CopyStyle /*style*/) noexcept override {
    if (!read_native(start_ + offset, to)) has_failed_ = true;
  }
  /// No kernel writes its copy.
  void write(std::size_t /*object*/, std::span<const Run> /*runs*/,
             CopyStyle /*style*/) noexcept override {
    std::terminate();
  }
  [[nodiscard]] std::optional<Failure> failure() const override {
    return has_failed_ ? std::optional(Failure::kBadMemory) : std::nullopt;
  }

 private:
  std::byte* start_;
  std::atomic<bool> has_failed_;
};

Range elements_of(const KeepTerms& terms, Handle array, compiler::Type type, std::size_t bytes) {
  const std::uintptr_t start =
      terms.watch == nullptr ? 0 : terms.heap.address_of_elements(array, type);
  return {start, start + bytes};
}

}  // namespace

KeptArray::KeptArray(const KeepTerms& terms, Handle array, compiler::Type type, std::size_t bytes)
    : KeptData(terms, image_of(bytes), false),
      array_(terms.heap.weak(array)),
      type_(type),
      elements_(elements_of(terms, array, type, bytes)) {}

int KeptArray::length() const {
  return static_cast<int>(elements_.bytes() / compiler::width(type_));
}

std::unique_ptr<HeapBytes> KeptArray::original() const { return heap().bytes_of(array(), type_); }

std::optional<RangeSet> KeptArray::take_changes(Range wanted) {
  if (heap().address_of_elements(array(), type_) != elements_.start) return std::nullopt;
  return changes_in(area(), wanted, elements_);
}

bool KeptArray::watch(RangeSet& bytes) { return area().add(pages_of(bytes, elements_)); }

KeptMemory::KeptMemory(const KeepTerms& terms, std::span<std::byte> memory)
    : KeptData(terms, image_of(memory.size()), true), memory_(memory) {}

bool KeptMemory::is_shared(std::span<std::byte> memory) {
  const Range addresses = addresses_of(memory);
  return std::ranges::any_of(file_mappings(), [&](const FileMapping& mapping) {
    return mapping.start < addresses.end && addresses.start < mapping.end;
  });
}

std::unique_ptr<HeapBytes> KeptMemory::original() const {
  return std::make_unique<NativeBytes>(memory_.data());
}

std::optional<RangeSet> KeptMemory::take_changes(Range wanted) {
  return changes_in(area(), wanted, addresses_of(memory_));
}

/// Pinning a page for a device counts as a write. So what has been pinned before its page was last
/// protected is found here, and anything later by the watch.
bool KeptMemory::watch(RangeSet& bytes) {
  if (!area().add(pages_of(bytes, addresses_of(memory_))) || os::may_receive_dma()) return false;
  const RangeSet due = bytes.within({0, memory_.size()});
  return std::ranges::none_of(due.ranges(), [&](Range range) {
    return context().device().may_be_pinned(memory_.subspan(range.start, range.bytes()));
  });
}

}  // namespace offload

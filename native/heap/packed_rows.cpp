#include "heap/packed_rows.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "heap/heap_image.hpp"
#include "plan/tuning.hpp"

namespace offload {
namespace {

std::pair<std::size_t, std::size_t> place_of(const PackedRows::Batch* batch) {
  return {batch->array, batch->position};
}

}  // namespace

int PackedRows::add(Batch batch, std::span<const HeapReader::Row> rows, int longest) {
  static_assert(std::in_range<std::int16_t>(tuning::kMostPackedRowBytes));
  batch.lengths.resize(rows.size());
  std::ranges::transform(rows, batch.lengths.begin(), [&](HeapReader::Row row) {
    return static_cast<std::int16_t>(row.length > longest ? kLong
                                                          : std::max<int>(row.length, kNull));
  });
  int elements = 0;
  for (const int length : batch.lengths) elements += std::max(length, 0);
  batch.packed = static_cast<std::size_t>(
      std::ranges::count_if(batch.lengths, [](int length) { return length >= 0; }));
  batches_.push_back(std::move(batch));
  return elements;
}

void PackedRows::index() {
  for (const Batch& batch : batches_) by_place_.push_back(&batch);
  std::ranges::sort(by_place_, {}, place_of);
}

void PackedRows::read(HeapAccess& heap, std::size_t object, std::size_t offset,
                      std::span<std::byte> to) const noexcept {
  const Batch& batch = *std::ranges::lower_bound(batches_, object, {}, &Batch::object);
  std::array<HeapAccess::RowPart, 128> parts{};
  std::size_t count = 0;
  for (std::size_t row = 0; !to.empty(); ++row) {
    const std::size_t bytes =
        static_cast<std::size_t>(std::max<int>(batch.lengths[row], 0)) * batch.width;
    const std::size_t skipped = std::min(offset, bytes);
    const std::size_t copied = std::min(bytes - skipped, to.size());
    if (copied > 0) parts.at(count++) = {static_cast<int>(row), skipped, to.first(copied)};
    offset -= skipped;
    to = to.subspan(copied);
    if (count == parts.size() || to.empty())
      heap.read_rows(object, std::span(parts).first(std::exchange(count, 0)));
  }
}

void PackedRows::write_references(const HeapImage& image, std::size_t array, std::size_t offset,
                                  std::span<std::byte> to) const noexcept {
  constexpr std::size_t kBytes = sizeof(java::Ref);
  const std::size_t end = offset + to.size();
  const std::size_t first = offset / kBytes;
  const std::pair earliest(array, first - std::min<std::size_t>(first, tuning::kMostBatchedRows));
  for (const Batch* batch : std::ranges::subrange(
           std::ranges::lower_bound(by_place_, earliest, {}, place_of),
           std::ranges::upper_bound(by_place_, std::pair(array, end / kBytes), {}, place_of))) {
    java::Ref packed = image.reference_to(batch->object);
    auto long_row = batch->long_rows.begin();
    for (std::size_t at = batch->position * kBytes; const std::int16_t length : batch->lengths) {
      packed.length = length;
      const java::Ref reference = length == kLong ? image.reference_to(*long_row++) : packed;
      // The part may start or end within a reference.
      const std::size_t from = std::max(at, offset);
      const std::size_t until = std::min(at + kBytes, end);
      if (length != kNull && from < until) {
        std::memcpy(&to[from - offset], &std::as_bytes(std::span(&reference, 1))[from - at],
                    until - from);
      }
      if (length > 0) packed.data += static_cast<std::size_t>(length) * batch->width;
      at += kBytes;
    }
  }
}

}  // namespace offload

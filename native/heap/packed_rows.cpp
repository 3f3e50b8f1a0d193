#include "heap/packed_rows.hpp"

#include <algorithm>
#include <cstring>

#include "generated/launch_block.hpp"

namespace offload {

int PackedRows::add(Batch batch, std::span<const HeapReader::Row> rows, int longest) {
  batch.first_row = rows_.size();
  batch.count = rows.size();
  int elements = 0;
  for (const HeapReader::Row& row : rows) {
    const bool is_packed = row.length >= 0 && row.length <= longest;
    elements += is_packed ? row.length : 0;
    batch.packed += is_packed ? 1 : 0;
    rows_.push_back({static_cast<std::uint32_t>(static_cast<std::size_t>(elements) * batch.width),
                     is_packed ? row.length : -1});
  }
  batches_.push_back(batch);
  return elements;
}

void PackedRows::link(const Batch& batch, std::byte* data, int class_id,
                      std::span<std::byte> records) const {
  auto row = rows_.begin() + static_cast<std::ptrdiff_t>(batch.first_row);
  for (std::size_t index = 0, start = 0; index < batch.count; ++index, start = row++->end) {
    if (row->length < 0) continue;
    const java::Ref reference{reinterpret_cast<char*>(data + start), row->length, class_id};
    std::memcpy(&records[batch.at + index * sizeof reference], &reference, sizeof reference);
  }
}

void PackedRows::read(HeapAccess& heap, std::size_t object, std::size_t offset,
                      std::span<std::byte> to) const noexcept {
  const Batch& batch = *std::ranges::lower_bound(batches_, object, {}, &Batch::object);
  const auto first = rows_.begin() + static_cast<std::ptrdiff_t>(batch.first_row);
  auto row = std::ranges::upper_bound(first, first + static_cast<std::ptrdiff_t>(batch.count),
                                      offset, {}, &Row::end);
  for (; !to.empty(); ++row) {
    const std::size_t bytes = std::min<std::size_t>(row->end - offset, to.size());
    if (bytes == 0) continue;
    const std::size_t start = row->end - static_cast<std::size_t>(row->length) * batch.width;
    heap.read_row(object, static_cast<int>(row - first), offset - start, to.first(bytes));
    offset += bytes;
    to = to.subspan(bytes);
  }
}

}  // namespace offload

#include "lambda/write_back.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "generated/launch_block.hpp"
#include "transfer/pipeline.hpp"

namespace offload {
namespace {

constexpr std::size_t kChunk = java::kChunkBytes;
constexpr std::size_t kWordBits = 64;

}  // namespace

std::size_t WriteBack::chunk_count(const HeapImage& image) {
  return divide_up(image.written().bytes(), kChunk);
}

std::size_t WriteBack::bitmap_bytes(const HeapImage& image, std::size_t granule) {
  return granule == 0 ? 0 : image.written().bytes() / granule / 8;
}

void WriteBack::request(Queue& queue, std::span<const std::byte> chunks) const {
  const std::size_t count = chunk_count(image_);
  const auto wanted = [&](std::size_t chunk) {
    return chunks.empty() || chunks[chunk] != std::byte{};
  };
  for (std::size_t chunk = 0; chunk < count; ++chunk) {
    if (!wanted(chunk)) continue;
    const std::size_t start = chunk * kChunk;
    while (chunk < count && wanted(chunk)) ++chunk;
    const std::size_t bytes = std::min(chunk * kChunk, data_.host.size()) - start;
    const std::size_t bytes_per_byte = granule_ * 8;
    queue.download(bitmap_.device + start / bytes_per_byte,
                   bitmap_.host.subspan(start / bytes_per_byte, bytes / bytes_per_byte));
    queue.download(data_.device + start, data_.host.subspan(start, bytes));
  }
}

void WriteBack::commit(CopyPool& pool, HeapAccess& heap, std::span<const std::byte> chunks) const {
  const auto written = static_cast<std::size_t>(std::ranges::count(chunks, std::byte{1}));
  if (written == 0) return;
  const Slicing slicing(written * kChunk);
  CopyPool::Batch(pool, chunks.size(), slicing.helpers, [&](std::size_t chunk) {
    if (chunks[chunk] != std::byte{}) commit_chunk(heap, chunk, slicing.style);
  }).run_all();
}

void WriteBack::commit_chunk(HeapAccess& heap, std::size_t chunk, CopyStyle style) const noexcept {
  const std::size_t origin = image_.written().start;
  const HeapImage::Range range{origin + chunk * kChunk, origin + (chunk + 1) * kChunk};
  std::array<HeapAccess::Run, 256> runs{};
  for (const std::size_t index : image_.objects_in(range)) {
    const HeapImage::Object& object = image_.objects[index];
    const std::size_t end = std::min(range.end, object.offset + object.bytes) - origin;
    std::size_t start = find(true, std::max(range.start, object.offset) - origin, end);
    while (start < end) {
      std::size_t count = 0;
      for (; start < end && count < runs.size(); ++count) {
        const std::size_t stop = find(false, start, end);
        runs.at(count) = {start + origin - object.offset, data_.host.subspan(start, stop - start)};
        start = find(true, stop, end);
      }
      heap.write(index, std::span(runs).first(count), style);
    }
  }
}

std::size_t WriteBack::find(bool value, std::size_t offset, std::size_t end) const {
  for (std::size_t bit = offset / granule_; bit * granule_ < end;
       bit += kWordBits - bit % kWordBits) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bitmap_.host[bit / kWordBits * sizeof word], sizeof word);
    word = (value ? word : ~word) >> bit % kWordBits;
    if (word != 0)
      return std::min((bit + static_cast<std::size_t>(std::countr_zero(word))) * granule_, end);
  }
  return end;
}

}  // namespace offload

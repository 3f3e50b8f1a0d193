#include "heap/write_back.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "plan/tuning.hpp"
#include "transfer/pipeline.hpp"

namespace offload {
namespace {

constexpr std::size_t kChunk = java::kChunkBytes;
constexpr std::size_t kWordBits = 64;

/// Calls `action` for each stretch of numbers in `range` for which `test` holds.
template <class Test, class Action>
void for_each_stretch(Range range, const Test& test, const Action& action) {
  for (std::size_t end = range.start; end < range.end; ++end) {
    const std::size_t start = end;
    while (end < range.end && test(end)) ++end;
    if (end > start) action(Range{start, end});
  }
}

void download_chunks(Queue& queue, const WriteBack::Buffer& buffer, std::size_t bytes_per_chunk,
                     Range chunks) {
  const std::size_t start = chunks.start * bytes_per_chunk;
  const std::size_t end = std::min(chunks.end * bytes_per_chunk, buffer.host.size());
  queue.download(buffer.device + start, buffer.host.subspan(start, end - start));
}

}  // namespace

WriteBack::WriteBack(const HeapImage& image, std::size_t granule, Buffer data, Buffer bitmap)
    : image_(image),
      granule_(granule),
      data_(data),
      bitmap_(bitmap),
      requested_(divide_up(image.written().bytes(), kChunk)) {}

template <class Wanted>
void WriteBack::request_data(Queue& queue, Range chunks, const Wanted& wanted) {
  for_each_stretch(
      chunks, [&](std::size_t chunk) { return !requested_[chunk] && wanted(chunk); },
      [&](Range stretch) {
        download_chunks(queue, data_, kChunk, stretch);
        for (std::size_t chunk = stretch.start; chunk < stretch.end; ++chunk)
          requested_[chunk] = true;
      });
}

void WriteBack::request_within(Queue& queue, Range range) {
  const std::size_t origin = image_.written().start;
  request_data(queue, {divide_up(range.start - origin, kChunk), (range.end - origin) / kChunk},
               [](std::size_t /*chunk*/) { return true; });
}

void WriteBack::request_round(Queue& queue, Range range) {
  const std::size_t origin = image_.written().start;
  request_data(queue, {(range.start - origin) / kChunk, divide_up(range.end - origin, kChunk)},
               [](std::size_t /*chunk*/) { return true; });
}

void WriteBack::request_all(Queue& queue) {
  queue.download(bitmap_.device, bitmap_.host);
  request_data(queue, {0, chunk_count()}, [](std::size_t /*chunk*/) { return true; });
}

void WriteBack::request_written(Queue& queue, Chunks chunks) {
  const auto written = [&](std::size_t chunk) { return chunks[chunk].written; };
  request_data(queue, {0, chunk_count()}, written);
  for_each_stretch({0, chunk_count()}, written, [&](Range stretch) {
    for (std::size_t chunk = stretch.start; chunk < stretch.end; ++chunk) {
      if (!chunks[chunk].has_gaps) continue;
      const std::size_t first = chunk;
      for (std::size_t more = chunk; more < std::min(stretch.end, chunk + tuning::kBridgedChunks);
           ++more) {
        if (chunks[more].has_gaps) chunk = more;
      }
      download_chunks(queue, bitmap_, kChunk / granule_ / 8, {first, chunk + 1});
    }
  });
}

bool WriteBack::commit(CopyPool& pool, HeapAccess& heap, Chunks chunks, bool has_references) const {
  const auto written =
      static_cast<std::size_t>(std::ranges::count_if(chunks, &java::Chunk::written));
  if (written == 0) return true;
  const Partition partition(written * kChunk);
  const auto batch = [&](Pass pass) {
    return CopyPool::Batch(pool, chunks.size(), partition.helpers, [&, pass](std::size_t chunk) {
      if (!chunks[chunk].written) return;
      for_each_runs(chunk, chunks[chunk].has_gaps, pass == Pass::kNative,
                    [&](std::size_t object, std::span<const HeapAccess::Run> runs) {
                      pass == Pass::kReferences ? heap.defer_references(object, runs)
                                                : heap.write(object, runs, partition.style);
                    });
    });
  };
  if (has_references) batch(Pass::kReferences).run_all();
  if (heap.failure()) return false;
  CopyPool::Batch of_references(pool, heap.prepare_to_write(),
                                has_references ? partition.helpers : 0,
                                [&](std::size_t stores) { heap.store_references(stores); });
  CopyPool::Batch on_heap = batch(Pass::kHeap);
  if (image_.written_tally().native > 0) batch(Pass::kNative).run_all();
  if (heap.failure()) return false;
  on_heap.run_all();
  of_references.run_all();
  return true;
}

void WriteBack::write_chunk(HeapBytes& heap, std::size_t chunk, java::Chunk note,
                            CopyStyle style) const noexcept {
  for_each_runs(chunk, note.has_gaps, false,
                [&](std::size_t object, std::span<const HeapBytes::Run> runs) {
                  heap.write(object, runs, style);
                });
}

template <class Take>
void WriteBack::for_each_runs(std::size_t chunk, bool has_gaps, bool is_native,
                              const Take& take) const {
  const std::size_t origin = image_.written().start;
  const Range range{origin + chunk * kChunk, origin + (chunk + 1) * kChunk};
  std::array<HeapAccess::Run, HeapAccess::kMostRuns> runs{};
  for (const std::size_t index : image_.objects_in(range)) {
    const HeapImage::Object& object = image_.objects[index];
    if (object.is_native != is_native) continue;
    const std::size_t end = std::min(range.end, object.offset + object.bytes) - origin;
    const auto next = [&](bool written, std::size_t from) {
      if (has_gaps) return find(written, from, end);
      return written ? from : end;
    };
    std::size_t start = next(true, std::max(range.start, object.offset) - origin);
    while (start < end) {
      std::size_t count = 0;
      for (; start < end && count < runs.size(); ++count) {
        const std::size_t stop = next(false, start);
        runs.at(count) = {object.left_out() + start + origin - object.offset,
                          data_.host.subspan(start, stop - start)};
        start = next(true, stop);
      }
      take(index, std::span(runs).first(count));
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

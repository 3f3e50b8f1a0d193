#include "keep/held_data.hpp"

#include <algorithm>
#include <deque>

#include "device/host_os.hpp"
#include "heap/write_back.hpp"
#include "transfer/pipeline.hpp"

namespace offload {
namespace {

using compiler::Type;

std::size_t notes_bytes(std::size_t bytes) {
  return divide_up(bytes, java::kChunkBytes) * sizeof(java::Chunk);
}

std::size_t in_pages(std::size_t bytes) { return round_up(bytes, os::kPageBytes); }

std::size_t device_to_write_back(std::size_t bytes) {
  return in_pages(notes_bytes(bytes)) + in_pages(bytes / 8);
}

/// One copy's part in a write-back.
struct CopyChanges {
  CopyChanges(const HeldData& held, DevicePointer scratch, GpuContext::Workspace& workspace)
      : bytes(held.copy->bytes()),
        notes(workspace.take_pinned(notes_bytes(bytes))),
        original(held.copy->original()),
        back(held.copy->image(), held.width, {held.copy->data(), workspace.take_pinned(bytes)},
             {scratch + in_pages(notes.size()), workspace.take_pinned(bytes / held.width / 8)}) {
    Queue& queue = workspace.queue();
    queue.clear(scratch, notes.size());
    queue.launch(kernels::Changes{.now = held.copy->data(),
                                  .before = held.on_heap->memory().data(),
                                  .bytes = bytes,
                                  .width = held.width,
                                  .bits = scratch + in_pages(notes.size()),
                                  .chunks = scratch});
    queue.download(scratch, notes);
  }

  [[nodiscard]] WriteBack::Chunks chunks() const {
    return {reinterpret_cast<const java::Chunk*>(notes.data()), back.chunk_count()};
  }

  const std::size_t bytes;
  const std::span<std::byte> notes;
  const std::unique_ptr<HeapBytes> original;
  WriteBack back;
};

}  // namespace

HeldData::HeldData(std::shared_ptr<KeptData> kept, KeptHeap& heap) : copy(std::move(kept)) {
  if (array() != nullptr) original = heap.strong(array()->array());
  if (graph() == nullptr) return;
  original = heap.strong(graph()->array());
  survey = graph()->survey();
}

HeldData::Whereabouts HeldData::find(const HeapPlace& place, KeptHeap& heap) const {
  if (original == nullptr) return {};
  const std::size_t in_array = static_cast<std::size_t>(place.index) * compiler::width(place.type);
  if (heap.same(original->handle(), place.object))
    return array() != nullptr ? Whereabouts{in_array} : Whereabouts{.may_depend = true};
  if (graph() == nullptr) return {};
  for (const KeptGraph::Kind& kind : graph()->kinds()) {
    const bool is_read = place.field != nullptr ? kind.fields.contains(place.field->id)
                                                : kind.elements == place.type;
    if (!is_read || !heap.is_instance(place.object, kind.type->handle())) continue;
    if (place.field != nullptr || place.type == Type::kReference ||
        heap.length(place.object) <= kind.longest_copied)
      return {.may_depend = true};
    const std::optional<DevicePointer> row = survey->find(place.object);
    if (!row) continue;
    if (!kind.has_identity) return {.may_depend = true};
    return {static_cast<std::size_t>(*row - copy->data()) + in_array};
  }
  return {};
}

std::size_t pinned_to_write_back(std::size_t bytes) {
  return in_pages(bytes) + device_to_write_back(bytes);
}

void write_back(GpuContext& context, std::span<const HeldData> held) {
  Footprint footprint{};
  for (const HeldData& one : held) {
    if (!one.is_deferred()) continue;
    footprint.device_bytes += device_to_write_back(one.copy->bytes());
    footprint.pinned_bytes += pinned_to_write_back(one.copy->bytes());
  }
  GpuContext::Workspace workspace(context, footprint, {.name = "write back"});
  const auto start = Clock::now();
  Queue& queue = workspace.queue();
  std::deque<CopyChanges> all;
  DevicePointer scratch = workspace.device_memory().data();
  for (const HeldData& one : held) {
    if (one.is_deferred())
      scratch += device_to_write_back(all.emplace_back(one, scratch, workspace).bytes);
  }
  wait_for(queue, queue.mark());

  std::vector<std::pair<const CopyChanges*, std::size_t>> written;
  for (CopyChanges& changes : all) {
    changes.back.request_written(queue, changes.chunks());
    for (std::size_t chunk = 0; chunk < changes.chunks().size(); ++chunk) {
      if (changes.chunks()[chunk].written) written.emplace_back(&changes, chunk);
    }
  }
  wait_for(queue, queue.mark());

  const Partition partition(written.size() * java::kChunkBytes);
  CopyPool::Batch(context.copy_pool(), written.size(), partition.helpers, [&](std::size_t nth) {
    const auto [changes, chunk] = written[nth];
    changes->back.write_chunk(*changes->original, chunk, changes->chunks()[chunk], partition.style);
  }).run_all();
  workspace.finish(start, start, start);
}

}  // namespace offload

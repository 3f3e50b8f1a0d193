#include "lambda/call_layout.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "device/host_os.hpp"
#include "generated/launch_block.hpp"
#include "lambda/lane_count.hpp"
#include "plan/lambda_plan.hpp"
#include "transfer/pipeline.hpp"

namespace offload {
namespace {

constexpr std::size_t kWarp = java::kWarp;
// Beyond this, threads take several elements, and so can notice a trap and stop.
constexpr std::size_t kMostThreads = std::size_t{1} << 26U;

/// See LanesEach::in_any_order.
std::size_t elements_in_a_tile(std::size_t lanes) {
  return java::kMostThreadsPerBlock / std::min(lanes, kWarp);
}

std::size_t length_of_launches(const CallSizes& sizes, std::size_t lanes,
                               std::size_t card_threads) {
  const std::size_t launches =
      launch_count(sizes.bytes_per_affine, sizes.count * lanes, card_threads);
  return launches == 1 ? sizes.count
                       : round_up(divide_up(sizes.count, launches), elements_in_a_tile(lanes));
}

Grid first_grid(std::size_t count, std::size_t multiprocessors, std::size_t most_threads) {
  count = std::min(count, most_threads);
  // With few elements, small blocks reach more multiprocessors.
  const std::size_t block = std::clamp<std::size_t>(std::bit_ceil(count / multiprocessors), kWarp,
                                                    java::kMostThreadsPerBlock);
  return grid_of(count, block);
}

std::size_t threads_for(std::size_t count, std::size_t lanes) {
  return lanes == 1 ? count : round_up(count, elements_in_a_tile(lanes)) * lanes;
}

/// Whether a trap leaves each element either run as the JVM would, or not run, with nothing read
/// that was written. The JVM can then run the call over what is there. Of two arrays, one might be
/// put back from its mirror, and the other not.
bool can_be_run_over(const compiler::Program& program, const Terminal& terminal,
                     const CallSizes& sizes, std::size_t lanes) {
  return program.traps_where_java_throws && lanes == 1 && sizes.written_residents == 1 &&
         !sizes.reads_written_resident && sizes.written_bytes == 0 &&
         terminal.has_only_side_effects();
}

}  // namespace

Grid grid_of(std::size_t threads, std::size_t block) {
  return {.blocks = {static_cast<unsigned>(divide_up(threads, block)), 1, 1},
          .threads = {static_cast<unsigned>(block), 1, 1}};
}

CallSizes CallSizes::of(const compiler::Program& program, const HeapImage& image,
                        std::size_t count) {
  CallSizes sizes{count, image.bytes(), image.sent().bytes(), image.written().bytes()};
  sizes.residents = image.residents().size();
  sizes.sent_arrays = image.read_tally().arrays - image.kept_read_tally().arrays;
  sizes.written_arrays = image.written_tally().arrays - image.kept_written_tally().arrays;
  sizes.is_surveyed = image.read_tally().surveyed > 0;
  for (const std::size_t index : image.residents()) {
    const HeapImage::Object& array = image.objects[index];
    if (!array.written) continue;
    ++sizes.written_residents;
    sizes.resident_written_bytes += round_up(array.bytes, kDeviceAlignment);
    sizes.reads_written_resident |= array.read;
  }
  for (const HeapImage::Affine& array : image.affine()) {
    sizes.bytes_per_affine += image.touched(array, {0, count}).bytes();
  }
  sizes.bytes_per_affine /= std::max<std::size_t>(image.affine().size(), 1);
  sizes.iterations = expected_iterations(program, image, count);
  return sizes;
}

CallSizes CallSizes::with_kept(const HeapImage& image) const {
  const HeapImage::Tally read = image.kept_read_tally();
  const HeapImage::Tally written = image.kept_written_tally();
  CallSizes whole = *this;
  whole.image_bytes += std::max(read.bytes, written.bytes);
  whole.sent_bytes += read.bytes;
  whole.written_bytes += round_up(written.bytes, HeapImage::kWrittenAlignment);
  whole.sent_arrays += read.arrays;
  whole.written_arrays += written.arrays;
  return whole;
}

CallSizes CallSizes::without(std::size_t sent, std::size_t written) const {
  CallSizes rest = *this;
  rest.sent_bytes -= std::min(sent, sent_bytes);
  rest.written_bytes -= std::min(written, written_bytes);
  rest.image_bytes = std::min(image_bytes, rest.sent_bytes + rest.written_bytes);
  return rest;
}

CallLayout::CallLayout(const compiler::Program& program, const Terminal& terminal,
                       const CallSizes& of_elements, const DeviceInfo& device,
                       std::size_t arena_bytes, std::size_t most_arena_in_all,
                       const ResultRoom& room)
    : stretch(program.pipeline.is_in_stretches() ? room.stretch(of_elements.count) : 1),
      arena_per_thread(program.uses_arena ? arena_bytes : 0),
      result_room(program.makes_results ? room.bytes(of_elements.count) : 0) {
  CallSizes sizes = of_elements;
  sizes.count = divide_up(sizes.count, stretch);
  const auto multiprocessors = static_cast<std::size_t>(device.multiprocessors);
  const std::size_t card_threads =
      multiprocessors * static_cast<std::size_t>(device.threads_per_multiprocessor);
  const Terminal::Accumulators accumulators = terminal.accumulators();
  const bool has_memory_per_thread =
      accumulators.totals || program.uses_arena || program.has_results;
  std::size_t most_threads = has_memory_per_thread ? card_threads : kMostThreads;
  if (program.uses_arena)
    most_threads = std::clamp(most_arena_in_all / arena_bytes, kWarp, most_threads);
  lanes = lane_count(program, sizes.count, sizes.iterations, device);
  backs_up = sizes.resident_written_bytes > 0 && !can_be_run_over(program, terminal, sizes, lanes);
  // Two launches may run at once, so they can share no arena, Totals or backup.
  const bool stays_whole = has_memory_per_thread || sizes.resident_written_bytes > 0;
  launch_length = stays_whole ? sizes.count : length_of_launches(sizes, lanes, card_threads);
  grid = first_grid(threads_for(launch_length, lanes), multiprocessors, most_threads);
  const std::size_t threads = std::size_t{grid.blocks[0]} * grid.threads[0];

  // Fewer threads than elements go through them in turn, and so are as slow as a full card.
  occupancy = threads < launch_length * lanes
                  ? 1
                  : static_cast<double>(sizes.count * lanes) / static_cast<double>(card_threads);
  const auto take = [&](std::size_t bytes) {
    return std::exchange(footprint.device_bytes,
                         footprint.device_bytes + round_up(bytes, kDeviceAlignment));
  };
  const std::size_t granules = program.granule == 0 ? 0 : sizes.written_bytes / program.granule;
  const std::size_t output_bytes =
      (accumulators.output_by_thread ? threads : sizes.count) * accumulators.output_width;
  take(sizes.image_bytes);
  status = take(sizeof(java::Status));
  chunks = take(divide_up(sizes.written_bytes, java::kChunkBytes) * sizeof(java::Chunk));
  flags = take(granules);
  bitmap = take(bitmap_bytes = granules / 8);
  arena = take(threads * arena_per_thread);
  results = take(result_room);
  output = take(output_bytes);
  unpacked = take(accumulators.unpacked_output ? output_bytes : 0);
  backup = take(backs_up ? sizes.resident_written_bytes : 0);
  for (std::size_t count = threads; accumulators.totals && count > 1;
       count = divide_up(count, java::kFanIn)) {
    levels.push_back({take(count * sizeof(java::Totals)), count});
  }

  upload_ring_bytes = Partition(sizes.sent_bytes).upload_ring_bytes();
  report_bytes = flags - status;
  output_ring_bytes =
      Partition(accumulators.output_by_thread ? accumulators.output_width : output_bytes)
          .ring_bytes();
  for (const std::size_t bytes : {upload_ring_bytes, report_bytes, bitmap_bytes,
                                  sizes.written_bytes, output_ring_bytes, result_room}) {
    footprint.pinned_bytes += round_up(bytes, os::kPageBytes);
  }
}

}  // namespace offload

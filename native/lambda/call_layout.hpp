#pragma once

#include <cstddef>
#include <vector>

#include "compiler/program.hpp"
#include "heap/heap_image.hpp"
#include "lambda/terminal.hpp"
#include "plan/result_room.hpp"
#include "runtime/gpu_context.hpp"

namespace offload {

/// What a call's memory and grid depend on, beside its program.
struct CallSizes {
  std::size_t count = 0;
  std::size_t image_bytes = 0;
  std::size_t sent_bytes = 0;
  std::size_t written_bytes = 0;
  /// What the call may write of DeviceArrays.
  std::size_t resident_written_bytes = 0;
  std::size_t residents = 0;
  std::size_t written_residents = 0;
  bool reads_written_resident = false;
  /// The heap's arrays that are sent, and those that may be written.
  std::size_t sent_arrays = 0;
  std::size_t written_arrays = 0;
  /// Whether Java code gathers some of what is sent.
  bool is_surveyed = false;
  /// The mean of what the call touches in each of HeapImage::affine.
  std::size_t bytes_per_affine = 0;
  /// See expected_iterations.
  std::size_t iterations = 1;

  static CallSizes of(const compiler::Program& program, const HeapImage& image, std::size_t count);
  /// For the same call if nothing had stayed on the card.
  [[nodiscard]] CallSizes with_kept(const HeapImage& image) const;
  /// For the same call once so much more stays.
  [[nodiscard]] CallSizes without(std::size_t sent, std::size_t written) const;
};

/// The grid of a call's first kernel, and where its buffers lie in a Workspace.
struct CallLayout {
  /// `arena` is the bytes for each thread, if the program needs any.
  CallLayout(const compiler::Program& program, const Terminal& terminal,
             const CallSizes& of_elements, const DeviceInfo& device, std::size_t arena,
             std::size_t most_arena_in_all, const ResultRoom& room = {});

  struct Level {
    std::size_t offset;
    std::size_t count;
  };

  /// The elements that a thread takes as one. The rest counts those stretches as elements.
  std::size_t stretch = 1;
  /// The elements that one launch of the first kernel takes.
  std::size_t launch_length = 0;
  Grid grid;
  /// The share of the card's threads that the first kernel could use, which may be over 1.
  double occupancy = 0;
  /// The threads for each element.
  std::size_t lanes = 1;
  std::size_t arena_per_thread = 0;
  std::size_t result_room = 0;
  /// The written DeviceArrays are copied first, so that a trap can be undone.
  bool backs_up = false;

  // Offsets in device memory. The image is at 0, and from `status` up to `bitmap` all is cleared.
  std::size_t status = 0;
  std::size_t chunks = 0;
  std::size_t flags = 0;
  std::size_t bitmap = 0;
  std::size_t arena = 0;
  std::size_t results = 0;
  std::size_t output = 0;
  std::size_t unpacked = 0;
  std::size_t backup = 0;
  /// The Totals of the threads, and of each fold but the last.
  std::vector<Level> levels;

  // Sizes in pinned memory.
  std::size_t upload_ring_bytes = 0;
  /// The status and the notes on the chunks.
  std::size_t report_bytes = 0;
  std::size_t bitmap_bytes = 0;
  std::size_t output_ring_bytes = 0;

  Footprint footprint{};
};

/// For a kernel with one thread for each of `threads`.
Grid grid_of(std::size_t threads, std::size_t block = 128);

}  // namespace offload

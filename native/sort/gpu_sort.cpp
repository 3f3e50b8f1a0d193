#include "sort/gpu_sort.hpp"

#include <algorithm>

#include "plan/tuning.hpp"
#include "sort/merged_sort.hpp"
#include "sort/whole_sort.hpp"

namespace offload {
namespace {

/// Segments need no merging: they go to the device in groups of up to `keys` keys.
SortJob group_of(SortJob job, std::size_t keys, std::size_t segments) {
  job.count = keys;
  job.parts = segments;
  return job;
}

Footprint footprint_in_pieces(Device& device, const SortJob& job, std::size_t piece_keys) {
  if (!job.segmented()) return merged_footprint(device, job, piece_keys);
  return whole_footprint(device, group_of(job, piece_keys, std::min(job.parts, piece_keys)));
}

void add(GpuRun& total, const GpuRun& part) {
  total.pieces += part.pieces;
  total.phases += part.phases;
}

GpuRun sort_ungrouped(GpuContext& context, const Division& division, const SortJob& job,
                      const SortData& data) {
  return {division.pieces == 1 ? sort_whole(context, division.footprint, job, data)
                               : sort_merged(context, job, data, division.piece_keys),
          division.pieces};
}

GpuRun sort_in_groups(GpuContext& context, const Division& division, const SortJob& job,
                      const SortData& data) {
  GpuRun total;
  for (std::span rest = data.positions; rest.size() > 1;) {
    const std::span reach = rest.first(std::min(rest.size(), division.piece_keys + 1));
    const auto beyond = std::ranges::upper_bound(reach, rest[0] + division.piece_keys);
    const auto fitting = static_cast<std::size_t>(beyond - reach.begin() - 1);
    const std::size_t segments = std::max<std::size_t>(fitting, 1);
    const std::size_t count = rest[segments] - rest[0];
    Window keys(*data.keys, std::size_t{rest[0] - data.positions[0]} * job.type.width,
                count * job.type.width);
    SortData group = data;
    group.keys = &keys;
    group.positions = rest.first(segments + 1);
    if (fitting == 0) {
      const SortJob long_segment{job.type, count};
      add(total, sort_ungrouped(context, divide(context, long_segment), long_segment, group));
    } else if (count > 0) {
      add(total,
          {sort_whole(context, division.footprint, group_of(job, count, segments), group), 1});
    }
    rest = rest.subspan(segments);
  }
  return total;
}

GpuRun sort_divided(GpuContext& context, const Division& division, const SortJob& job,
                    const SortData& data) {
  return job.segmented() && division.pieces > 1 ? sort_in_groups(context, division, job, data)
                                                : sort_ungrouped(context, division, job, data);
}

}  // namespace

std::size_t least_device_bytes(const SortJob& job) { return 3 * job.bytes() / kMostPieces; }

Division divide(GpuContext& context, const SortJob& job) {
  const Footprint whole = whole_footprint(context.device(), job);
  const std::size_t room = context.room_for(whole.device_bytes);
  if (room == whole.device_bytes) return {1, job.count, whole};

  std::size_t least = whole.device_bytes;
  for (std::size_t pieces = 2; pieces <= std::min(kMostPieces, job.count); ++pieces) {
    const std::size_t piece_keys = divide_up(job.count, pieces);
    const Footprint footprint = footprint_in_pieces(context.device(), job, piece_keys);
    least = footprint.device_bytes;
    if (least <= room && (least <= tuning::kEnoughForPieces || pieces == kMostPieces)) {
      return {divide_up(job.count, piece_keys), piece_keys, footprint};
    }
  }
  throw context.lack_of_room(least);
}

GpuRun gpu_sort(GpuContext& context, const SortJob& job, const SortData& data) {
  const Division division = divide(context, job);
  try {
    return sort_divided(context, division, job, data);
  } catch (const DeviceError& error) {
    if (error.reason() != Reason::kDeviceMemory) throw;
  }
  // Another call or another process took the room first, and smaller pieces may still fit.
  return sort_divided(context, divide(context, job), job, data);
}

}  // namespace offload

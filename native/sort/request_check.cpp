#include "sort/request_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "offload/sort.hpp"
#include "transfer/host_array.hpp"

namespace offload {
namespace {

void check_indexable(std::size_t count) {
  if (count <= std::numeric_limits<Index>::max()) return;
  throw std::out_of_range(fmt::format("{} keys are too many for 32-bit indices", count));
}

void check_length(std::size_t wanted, const char* wanted_name, std::size_t given,
                  const char* given_name) {
  if (given == wanted) return;
  throw std::invalid_argument(
      fmt::format("{} {} but {} {}", wanted, wanted_name, given, given_name));
}

void check_apart(std::span<const std::byte> written, std::span<const std::byte> other) {
  if (overlap(written, other)) {
    throw std::invalid_argument("an array that the call writes overlaps another of its arrays");
  }
}

void check_offsets(std::span<const Index> offsets, std::size_t count) {
  if (offsets.empty()) throw std::invalid_argument("no offsets; n segments take n + 1");
  if (const auto fall = std::ranges::is_sorted_until(offsets); fall != offsets.end()) {
    throw std::invalid_argument(fmt::format("offsets[{}] = {} is less than the {} before it",
                                            fall - offsets.begin(), *fall, *(fall - 1)));
  }
  if (offsets.back() > count) {
    throw std::out_of_range(fmt::format("offset {} is beyond the {} keys", offsets.back(), count));
  }
}

}  // namespace

void Sorter::check_lengths(std::size_t keys, std::size_t values) {
  check_length(keys, "keys", values, "values");
}

std::vector<Index> Sorter::row_offsets(std::size_t keys, std::size_t columns) {
  check_indexable(keys);
  if (keys > 0 && (columns == 0 || keys % columns != 0)) {
    throw std::invalid_argument(fmt::format("{} keys are not whole rows of {}", keys, columns));
  }
  std::vector<Index> offsets{0};
  while (offsets.back() < keys) offsets.push_back(offsets.back() + static_cast<Index>(columns));
  return offsets;
}

SortJob checked_job(detail::Request& request) {
  const std::size_t width = request.type.width;
  SortJob job{.type = request.type,
              .count = request.keys.size() / width,
              .operation = request.operation,
              .value_width = request.value_width};
  const std::span positions = request.positions;
  if (job.operation == Operation::kArgsort || job.value_width > 0) {
    check_indexable(job.count);
  }
  if (job.operation == Operation::kArgsort) {
    check_length(job.count, "keys", request.result.size() / sizeof(Index), "indices");
  } else if (job.segmented()) {
    check_offsets(positions, job.count);
    job.parts = positions.size() - 1;
    for (std::size_t part = 0; part < job.parts; ++part) {
      job.longest_segment =
          std::max<std::size_t>(job.longest_segment, positions[part + 1] - positions[part]);
    }
    job.count = positions.back() - positions.front();
    request.keys = request.result = request.result.subspan(positions.front() * width, job.bytes());
  } else if (job.selects()) {
    job.parts = request.result.size() / width;
  }

  if (job.operation == Operation::kTopK && job.parts > job.count) {
    throw std::out_of_range(fmt::format("k = {} is more than the {} keys", job.parts, job.count));
  }
  if (job.selects_indices()) {
    check_length(job.parts, "results", request.values.size() / sizeof(Index), "indices");
    check_apart(request.values, request.keys);
    check_apart(request.values, request.result);
  }
  if (job.operation == Operation::kSelect) {
    check_length(positions.size(), "ranks", job.parts, "results");
    for (const Index rank : positions) {
      if (rank < job.count) continue;
      throw std::out_of_range(fmt::format("rank {} is beyond the {} keys", rank, job.count));
    }
  }
  check_apart(request.result, job.in_place() ? request.values : request.keys);
  check_apart(request.result, std::as_bytes(positions));
  return job;
}

}  // namespace offload

#include "sort/sorted_runs.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace offload {
namespace {

/// The keys of each run that equal the one at some rank, and how many of those precede that one.
struct Ties {
  std::vector<std::size_t> first;
  std::vector<std::size_t> end;
  std::size_t before_rank = 0;
};

/// Bisects the range of codes, and narrows each run to the keys within it.
template <class Key>
Ties find_ties(const SortedRuns& runs, std::size_t rank) {
  const auto* keys = reinterpret_cast<const Key*>(runs.keys.data());
  const std::size_t count = runs.keys.size() / sizeof(Key);
  Ties ties{.first = {}, .end = {}, .before_rank = rank};
  for (std::size_t start = 0; start < count; start += runs.run_keys) {
    ties.first.push_back(start);
    ties.end.push_back(std::min(start + runs.run_keys, count));
  }
  std::vector<std::size_t> middles(ties.first.size());
  Key low = std::numeric_limits<Key>::min();
  for (Key high = std::numeric_limits<Key>::max(); low < high;) {
    const Key middle = std::midpoint(low, high);
    std::size_t up_to_middle = 0;
    for (std::size_t run = 0; run < middles.size(); ++run) {
      const Key* above = std::partition_point(
          keys + ties.first[run], keys + ties.end[run],
          [&](Key key) { return KeyOrder<Key>::encode(runs.code, key) <= middle; });
      middles[run] = static_cast<std::size_t>(above - keys);
      up_to_middle += middles[run] - ties.first[run];
    }
    if (ties.before_rank < up_to_middle) {
      high = middle;
      std::swap(ties.end, middles);
    } else {
      low = static_cast<Key>(middle + 1);
      ties.before_rank -= up_to_middle;
      std::swap(ties.first, middles);
    }
  }
  return ties;
}

Ties find_ties(const SortedRuns& runs, std::size_t rank) {
  return with_signed_type(runs.width, [&]<class Key>(Key) { return find_ties<Key>(runs, rank); });
}

}  // namespace

std::vector<std::size_t> SortedRuns::cut(std::size_t rank) const {
  auto [cuts, ends, left] = find_ties(*this, rank);
  // Among equal keys the earlier runs go first, which keeps the merge stable.
  for (std::size_t run = 0; run < cuts.size(); ++run) {
    const std::size_t taken = std::min(left, ends[run] - cuts[run]);
    cuts[run] += taken;
    left -= taken;
  }
  return cuts;
}

std::span<const std::byte> SortedRuns::key_at(std::size_t rank) const {
  const Ties ties = find_ties(*this, rank);
  return keys.subspan(*std::ranges::mismatch(ties.first, ties.end).in1 * width, width);
}

}  // namespace offload

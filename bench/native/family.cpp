#include "family.hpp"

#include <functional>
#include <numeric>

#include "cuda_peers.hpp"
#include "keys.hpp"
#include "timing.hpp"

namespace offload::bench {
namespace {

constexpr std::size_t kSegmentKeys = 100;
constexpr std::size_t kTop = 100;

struct Trial {
  const char* operation;
  std::size_t bytes_up;
  std::size_t bytes_down;
  std::function<Decision()> call;
  std::function<bool()> is_right;
};

template <class Key>
std::vector<FamilyRow> measure(const std::string& type, const std::vector<Key>& source, int runs) {
  Sorter sorter({.mode = Mode::kEnforce});
  const std::size_t count = source.size();
  const std::size_t bytes = count * sizeof(Key);
  const std::size_t index_bytes = count * sizeof(Index);
  std::vector sorted = source;
  require_gpu(sorter.sort(std::span(sorted)));
  std::vector keys = source;
  std::vector<Index> indices(count);
  std::vector<Key> top(std::min(kTop, count));
  std::vector<Index> offsets{0};
  while (offsets.back() < count) {
    offsets.push_back(static_cast<Index>(std::min(count, offsets.back() + kSegmentKeys)));
  }

  const auto indices_sort_the_keys = [&] {
    return std::ranges::equal(indices, sorted, {}, [&](Index index) { return source[index]; });
  };
  const auto starts_descending = [&](const std::vector<Key>& result) {
    return std::equal(result.begin(), result.end(), sorted.rbegin());
  };
  const std::vector<Trial> trials{
      {"descending", bytes, bytes, [&] { return sorter.sort(std::span(keys), Order::kDescending); },
       [&] { return starts_descending(keys); }},
      {"argsort", bytes, index_bytes, [&] { return sorter.argsort(std::span(source), indices); },
       indices_sort_the_keys},
      {"pairs", bytes + index_bytes, bytes + index_bytes,
       [&] { return sorter.sort_pairs(std::span(keys), std::span(indices)); },
       [&] { return keys == sorted && indices_sort_the_keys(); }},
      {"segments", bytes, bytes, [&] { return sorter.sort_segments(std::span(keys), offsets); },
       [&] {
         return std::equal(offsets.begin() + 1, offsets.end(), offsets.begin(),
                           [&](Index end, Index first) {
                             return std::is_sorted(keys.begin() + first, keys.begin() + end);
                           });
       }},
      {"top-k", bytes, 0, [&] { return sorter.top_k(std::span(source), std::span(top)); },
       [&] { return starts_descending(top); }},
      {"select", bytes, 0,
       [&] { return sorter.select(std::span(source), static_cast<Index>(count / 2), top[0]); },
       [&] { return top[0] == sorted[count / 2]; }}};

  const auto reset = [&] {
    keys = source;
    std::iota(indices.begin(), indices.end(), 0);
  };
  std::vector<FamilyRow> rows;
  for (const Trial& trial : trials) {
    const Run run = median_run(runs, reset, [&] { return require_gpu(trial.call()); });
    if (!trial.is_right()) throw std::runtime_error(std::string(trial.operation) + " is wrong");
    rows.push_back({trial.operation, type, count, run.ms, run.phases,
                    link_ms(trial.bytes_up, trial.bytes_down, runs)});
  }
  return rows;
}

}  // namespace

std::vector<FamilyRow> measure_family(const std::string& type, std::size_t count, int runs,
                                      std::uint64_t seed) {
  return with_key_type(type, [&]<class Key>(Key) {
    return measure(type, make_keys<Key>("uniform", count, seed), runs);
  });
}

}  // namespace offload::bench

#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "offload/decision.hpp"
#include "offload/key_type.hpp"
#include "offload/options.hpp"
#include "offload/request.hpp"

namespace offload {

class StandaloneSorts;

/// A key that is only read, and so may be const.
template <class T>
concept ReadKey = SortKey<std::remove_const_t<T>>;

/// Sorts keys in ordinary host memory, on a GPU or with Highway's vqsort.
///
/// - Floating-point keys sort as in Java: -0.0 before +0.0, and NaNs last, in no stated order, each
///   with its sign and payload kept. To the stable sorts, all NaNs are equal.
/// - GPU trouble is never an error: the CPU does the job, and the decision says why.
/// - Bad arguments throw std::invalid_argument or std::out_of_range before anything is changed.
///   What a call writes must not overlap anything else that it is given.
/// - Any number of threads may share one Sorter, as long as none writes what another uses.
/// - The child of a fork sorts on the CPU, if its parent had begun to use the GPU.
///
/// A Sorter owns copy threads and memory pools, so keep one for the life of the program.
class Sorter {
 public:
  explicit Sorter(const Options& options = {});
  /// Sorts on another implementation of the device interface; for tests and benchmarks.
  explicit Sorter(std::unique_ptr<StandaloneSorts> sorts);
  Sorter(Sorter&&) noexcept;
  Sorter& operator=(Sorter&&) noexcept;
  Sorter(const Sorter&) = delete;
  Sorter& operator=(const Sorter&) = delete;
  ~Sorter();

  /// The keys are in `byte_order` before and after.
  template <SortKey T, std::size_t Extent>
  Decision sort(std::span<T, Extent> keys, Order order = Order::kAscending,
                std::endian byte_order = std::endian::native) {
    detail::Request request = describe(detail::Operation::kSort, keys, keys, order);
    request.byte_order = byte_order;
    return run(request);
  }

  /// Fills `permutation`, which is as long as `keys`, with their indices in stable sorted order.
  template <ReadKey T, std::size_t Extent>
  Decision argsort(std::span<T, Extent> keys, std::span<Index> permutation,
                   Order order = Order::kAscending) {
    return run(describe(detail::Operation::kArgsort, keys, permutation, order));
  }

  /// A stable sort of the keys, in which each value moves with its key. Values that are trivially
  /// copyable and 1, 2, 4 or 8 bytes wide go to the GPU too; others are moved on the host.
  template <SortKey T, std::size_t Extent, std::movable Value, std::size_t ValueExtent>
  Decision sort_pairs(std::span<T, Extent> keys, std::span<Value, ValueExtent> values,
                      Order order = Order::kAscending) {
    check_lengths(keys.size(), values.size());
    if constexpr (std::is_trivially_copyable_v<Value> && sizeof(Value) <= 8 &&
                  std::has_single_bit(sizeof(Value))) {
      detail::Request request = describe(detail::Operation::kSortPairs, keys, keys, order);
      request.values = std::as_writable_bytes(values);
      request.value_width = sizeof(Value);
      return run(request);
    } else {
      return rearrange(keys, order, values, keys);
    }
  }

  /// A stable sort of objects by a key, which is computed once for each.
  template <std::movable T, std::size_t Extent, class KeyOf,
            SortKey Key = std::remove_cvref_t<std::invoke_result_t<KeyOf&, const T&>>>
  Decision sort_by(std::span<T, Extent> objects, KeyOf key_of, Order order = Order::kAscending) {
    std::vector<Key> keys;
    keys.reserve(objects.size());
    for (const T& object : objects) keys.push_back(std::invoke(key_of, object));
    return rearrange(std::span(keys), order, objects);
  }

  /// Sorts each range from one offset up to the next, ascending. Keys outside them all are left
  /// alone.
  template <SortKey T, std::size_t Extent>
  Decision sort_segments(std::span<T, Extent> keys, std::span<const Index> offsets) {
    detail::Request request = describe(detail::Operation::kSortSegments, keys, keys, {});
    request.positions = offsets;
    return run(request);
  }

  /// Sorts each row of a matrix that is stored row by row.
  template <SortKey T, std::size_t Extent>
  Decision sort_rows(std::span<T, Extent> keys, std::size_t columns) {
    return sort_segments(keys, row_offsets(keys.size(), columns));
  }

  /// Fills `top` with the keys that a sort would put first: by default the largest.
  template <ReadKey T, std::size_t Extent>
  Decision top_k(std::span<T, Extent> keys, std::span<std::remove_const_t<T>> top,
                 Order order = Order::kDescending) {
    return run(describe(detail::Operation::kTopK, keys, top, order));
  }

  /// The same, and fills `indices`, which is as long as `top`, with the start of `argsort`'s
  /// result.
  template <ReadKey T, std::size_t Extent>
  Decision top_k(std::span<T, Extent> keys, std::span<std::remove_const_t<T>> top,
                 std::span<Index> indices, Order order = Order::kDescending) {
    detail::Request request = describe(detail::Operation::kTopK, keys, top, order);
    request.values = std::as_writable_bytes(indices);
    request.value_width = sizeof(Index);
    return run(request);
  }

  /// Finds the first of the least keys. There must be a key.
  template <ReadKey T, std::size_t Extent>
  Decision arg_min(std::span<T, Extent> keys, Index& index) {
    std::remove_const_t<T> least{};
    return top_k(keys, {&least, 1}, {&index, 1}, Order::kAscending);
  }

  /// Finds the first of the greatest keys, which is the first NaN if there is one.
  template <ReadKey T, std::size_t Extent>
  Decision arg_max(std::span<T, Extent> keys, Index& index) {
    std::remove_const_t<T> greatest{};
    return top_k(keys, {&greatest, 1}, {&index, 1}, Order::kDescending);
  }

  /// Fills `selected` with the keys that an ascending sort would put at `ranks`.
  template <ReadKey T, std::size_t Extent>
  Decision select(std::span<T, Extent> keys, std::span<const Index> ranks,
                  std::span<std::remove_const_t<T>> selected) {
    detail::Request request = describe(detail::Operation::kSelect, keys, selected, {});
    request.positions = ranks;
    return run(request);
  }

  template <ReadKey T, std::size_t Extent>
  Decision select(std::span<T, Extent> keys, Index rank, std::remove_const_t<T>& selected) {
    return select(keys, {&rank, 1}, {&selected, 1});
  }

  /// Starts and measures the GPU now, so that no call has to. Returns whether it is usable.
  bool warm_up();

 private:
  template <class Keys, class Result>
  static detail::Request describe(detail::Operation operation, Keys keys, Result result,
                                  Order order) {
    return {operation, KeyType::of<typename Keys::value_type>(), std::as_bytes(keys),
            std::as_writable_bytes(result), order};
  }

  /// Puts each of `columns` in the stable order of the keys.
  template <class Keys, class... Columns>
  Decision rearrange(Keys keys, Order order, Columns... columns) {
    std::vector<Index> permutation(keys.size());
    Decision decision = argsort(keys, permutation, order);
    // All the memory first, so that a lack of it changes nothing.
    std::tuple<std::vector<typename Columns::value_type>...> moved;
    std::apply(
        [&](auto&... buffers) {
          (buffers.reserve(keys.size()), ...);
          for (const Index from : permutation) (buffers.push_back(std::move(columns[from])), ...);
          (std::ranges::move(buffers, columns.begin()), ...);
        },
        moved);
    return decision;
  }

  static void check_lengths(std::size_t keys, std::size_t values);
  static std::vector<Index> row_offsets(std::size_t keys, std::size_t columns);
  Decision run(detail::Request request);

  std::unique_ptr<StandaloneSorts> sorts_;
};

/// The process-wide Sorter, with default options.
Sorter& default_sorter();

template <SortKey T, std::size_t Extent>
Decision sort(std::span<T, Extent> keys, Order order = Order::kAscending) {
  return default_sorter().sort(keys, order);
}

}  // namespace offload

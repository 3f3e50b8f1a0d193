#include "elementwise/expression_kernels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "device/units.hpp"

namespace offload {
namespace {

constexpr unsigned kBlockThreads = 256;

/// The parameters of every entry.
struct Arguments {
  DevicePointer xs;
  DevicePointer ys;
  DevicePointer results;
  std::size_t count;
};

constexpr std::string_view kTransform = R"(
extern "C" __global__ void transform(const X* xs, const Y* ys, Result* results, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) results[i] = offload_term(OFFLOAD_OPERANDS);
}
)";

// Pairs, then pairs of pairs, and so on. Further passes and chunks carry on the same tree, so the
// grouping does not depend on how the work was cut up.
constexpr std::string_view kFold = R"(
template <class ValueAt>
__device__ void offload_fold(const ValueAt& value_at, Result* totals, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const size_t first = i * kFoldWidth;
  if (first >= count) return;
  Result parts[kFoldWidth] = {};
#pragma unroll
  for (int k = 0; k < kFoldWidth; ++k) {
    if (first + k < count) parts[k] = value_at(first + k);
  }
#pragma unroll
  for (int step = 1; step < kFoldWidth; step *= 2) {
#pragma unroll
    for (int k = 0; k < kFoldWidth; k += 2 * step) {
      if (first + k + step < count) parts[k] = offload_combine(parts[k], parts[k + step]);
    }
  }
  totals[i] = parts[0];
}
extern "C" __global__ void fold_elements(const X* xs, const Y* ys, Result* totals, size_t count) {
  offload_fold([&](size_t i) { return offload_term(OFFLOAD_OPERANDS); }, totals, count);
}
extern "C" __global__ void fold_totals(const Result* xs, void*, Result* totals, size_t count) {
  offload_fold([&](size_t i) { return xs[i]; }, totals, count);
}
)";

std::string name_of(detail::ElementType type) {
  if (type.boolean) return "bool";
  const auto [kind, width] = type.number;
  if (kind == KeyType::Kind::kFloat) return width == sizeof(float) ? "float" : "double";
  constexpr std::array kIntegers{"char", "short", "int", "long long"};
  return fmt::format("{} {}", kind == KeyType::Kind::kSigned ? "signed" : "unsigned",
                     kIntegers.at(static_cast<std::size_t>(std::countr_zero(width))));
}

/// The #line lines make the compiler's log point into the expression.
std::string function_of(std::string_view signature, std::string_view expression) {
  return fmt::format(R"(__device__ inline Result {} {{
  return static_cast<Result>(
#line 1 "expression"
{}
  );
}}
#line 1 "offload"
)",
                     signature, expression);
}

/// Defines the types, and `offload_term` with its operands at index `i`.
std::string term_of(std::span<const detail::Input> inputs, detail::ElementType result,
                    std::string_view expression) {
  const bool binary = inputs.size() == 2;
  return fmt::format(
      "using X = {};\nusing Y = {};\nusing Result = {};\n{}#define OFFLOAD_OPERANDS {}\n",
      name_of(inputs.front().type), name_of(inputs.back().type), name_of(result),
      function_of(binary ? "offload_term(const X x, const Y y)" : "offload_term(const X x)",
                  expression),
      binary ? "xs[i], ys[i]" : "xs[i]");
}

void launch(Queue& queue, const Entry& entry, std::size_t threads, const Arguments& arguments) {
  const unsigned block = std::min(kBlockThreads, entry.most_threads_per_block());
  const Grid grid{.blocks{static_cast<unsigned>(divide_up(threads, block)), 1, 1},
                  .threads{block, 1, 1}};
  queue.launch(entry, grid, std::as_bytes(std::span(&arguments, 1)));
}

}  // namespace

std::string transform_source(std::span<const detail::Input> inputs, detail::ElementType result,
                             std::string_view expression) {
  return term_of(inputs, result, expression).append(kTransform);
}

std::string fold_source(std::span<const detail::Input> inputs, std::string_view term,
                        detail::ElementType total, std::string_view expression) {
  return fmt::format("{}{}constexpr int kFoldWidth = {};\n{}", term_of(inputs, total, term),
                     function_of("offload_combine(const Result x, const Result y)", expression),
                     kFoldWidth, kFold);
}

void queue_transform(Queue& queue, const Entry& entry, DevicePointer xs, DevicePointer ys,
                     DevicePointer results, std::size_t count) {
  launch(queue, entry, count, {xs, ys, results, count});
}

void queue_fold(Queue& queue, const Entry& entry, DevicePointer xs, DevicePointer ys,
                DevicePointer totals, std::size_t count) {
  launch(queue, entry, divide_up(count, kFoldWidth), {xs, ys, totals, count});
}

}  // namespace offload

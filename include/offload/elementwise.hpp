#pragma once

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>

#include "offload/errors.hpp"
#include "offload/key_type.hpp"
#include "offload/options.hpp"

namespace offload {

class ElementwiseEngine;

/// An arithmetic type of up to 64 bits.
template <class T>
concept Element = SortKey<T> || std::same_as<T, bool>;

/// An element that is only read, and so may be const.
template <class T>
concept ReadElement = Element<std::remove_const_t<T>>;

namespace detail {

struct ElementType {
  KeyType number;
  bool boolean;

  template <Element T>
  static constexpr ElementType of() {
    constexpr bool kBoolean = std::same_as<T, bool>;
    return {KeyType::of<std::conditional_t<kBoolean, unsigned char, T>>(), kBoolean};
  }
};

template <class Byte>
struct Column {
  ElementType type;
  std::span<Byte> bytes;

  [[nodiscard]] std::size_t width() const { return type.number.width; }
  [[nodiscard]] std::size_t count() const { return bytes.size() / width(); }
};
using Input = Column<const std::byte>;
using Output = Column<std::byte>;

}  // namespace detail

/// Applies a CUDA C++ expression to arrays in ordinary host memory, on a GPU.
///
/// - The expression is compiled by NVRTC on first use, and its value is converted to the result's
///   type. Each floating-point operation is rounded by itself, unless it calls `fma`.
/// - An expression cannot run on the CPU, so GPU trouble throws DeviceError. The inputs are then as
///   they were, even in place; a separate result may be partly written.
/// - A bad expression throws CompileError with NVRTC's log, and so does a lack of NVRTC.
/// - The result is either one of the inputs or apart from them, and all have one length. If not,
///   std::invalid_argument is thrown before anything is changed.
/// - Any number of threads may share one Elementwise, as long as none writes what another uses.
/// - In the child of a fork, calls throw DeviceError if the parent had begun to use the GPU.
///
/// An Elementwise owns copy threads and memory pools, so keep one for the life of the program.
class Elementwise {
 public:
  explicit Elementwise(const Options& options = {});
  /// Runs on another implementation of the device interface; for tests.
  explicit Elementwise(std::unique_ptr<ElementwiseEngine> engine);
  Elementwise(Elementwise&&) noexcept;
  Elementwise& operator=(Elementwise&&) noexcept;
  Elementwise(const Elementwise&) = delete;
  Elementwise& operator=(const Elementwise&) = delete;
  ~Elementwise();

  /// Sets each result to the expression of `x`.
  template <ReadElement X, std::size_t XExtent, Element Result, std::size_t Extent>
  void map(std::span<X, XExtent> xs, std::span<Result, Extent> results,
           std::string_view expression) {
    transform({input(xs)}, output(results), expression);
  }

  /// Sets each result to the expression of `x` and `y`.
  template <ReadElement X, std::size_t XExtent, ReadElement Y, std::size_t YExtent, Element Result,
            std::size_t Extent>
  void zip(std::span<X, XExtent> xs, std::span<Y, YExtent> ys, std::span<Result, Extent> results,
           std::string_view expression) {
    transform({input(xs), input(ys)}, output(results), expression);
  }

  /// Combines `initial` and the elements, converted to its type, with an associative expression of
  /// `x` and `y`. `x` always comes before `y` in the array, and `initial` is used once, as the
  /// first. The grouping depends on the length alone, so a floating-point result is repeatable.
  template <ReadElement X, std::size_t Extent, Element Result>
  [[nodiscard]] Result reduce(std::span<X, Extent> xs, Result initial,
                              std::string_view expression) {
    return map_reduce(xs, "x", initial, expression);
  }

  /// As `reduce` of what `map` would give in the type of `initial`, with no array between them.
  template <ReadElement X, std::size_t Extent, Element Result>
  [[nodiscard]] Result map_reduce(std::span<X, Extent> xs, std::string_view term, Result initial,
                                  std::string_view expression) {
    fold({input(xs)}, term, output(std::span(&initial, 1)), expression);
    return initial;
  }

  /// The same for `zip`, as in a dot product.
  template <ReadElement X, std::size_t XExtent, ReadElement Y, std::size_t YExtent, Element Result>
  [[nodiscard]] Result zip_reduce(std::span<X, XExtent> xs, std::span<Y, YExtent> ys,
                                  std::string_view term, Result initial,
                                  std::string_view expression) {
    fold({input(xs), input(ys)}, term, output(std::span(&initial, 1)), expression);
    return initial;
  }

 private:
  template <class Span>
  static detail::Input input(Span span) {
    return {detail::ElementType::of<typename Span::value_type>(), std::as_bytes(span)};
  }
  template <class Span>
  static detail::Output output(Span span) {
    return {detail::ElementType::of<typename Span::value_type>(), std::as_writable_bytes(span)};
  }

  void transform(std::initializer_list<detail::Input> inputs, detail::Output results,
                 std::string_view expression);
  void fold(std::initializer_list<detail::Input> inputs, std::string_view term,
            detail::Output total, std::string_view expression);

  std::unique_ptr<ElementwiseEngine> engine_;
};

/// The process-wide Elementwise, with default options.
Elementwise& default_elementwise();

template <ReadElement X, std::size_t XExtent, Element Result, std::size_t Extent>
void map(std::span<X, XExtent> xs, std::span<Result, Extent> results, std::string_view expression) {
  default_elementwise().map(xs, results, expression);
}

template <ReadElement X, std::size_t XExtent, ReadElement Y, std::size_t YExtent, Element Result,
          std::size_t Extent>
void zip(std::span<X, XExtent> xs, std::span<Y, YExtent> ys, std::span<Result, Extent> results,
         std::string_view expression) {
  default_elementwise().zip(xs, ys, results, expression);
}

template <ReadElement X, std::size_t Extent, Element Result>
[[nodiscard]] Result reduce(std::span<X, Extent> xs, Result initial, std::string_view expression) {
  return default_elementwise().reduce(xs, initial, expression);
}

template <ReadElement X, std::size_t Extent, Element Result>
[[nodiscard]] Result map_reduce(std::span<X, Extent> xs, std::string_view term, Result initial,
                                std::string_view expression) {
  return default_elementwise().map_reduce(xs, term, initial, expression);
}

template <ReadElement X, std::size_t XExtent, ReadElement Y, std::size_t YExtent, Element Result>
[[nodiscard]] Result zip_reduce(std::span<X, XExtent> xs, std::span<Y, YExtent> ys,
                                std::string_view term, Result initial,
                                std::string_view expression) {
  return default_elementwise().zip_reduce(xs, ys, term, initial, expression);
}

}  // namespace offload

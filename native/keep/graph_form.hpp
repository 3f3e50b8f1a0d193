#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "heap/shapes.hpp"

namespace offload {

/// How a kernel expects the objects behind one long array to lie on the card, in terms that do not
/// depend on the kernel. It is quick to make, since every call does.
struct GraphForm {
  GraphForm(const Shapes& all, std::size_t root);

  /// For telling forms apart where a mistake only costs time.
  [[nodiscard]] std::size_t digest() const;

  /// Those that the array leads to, in an order that depends only on the form. Its own is the
  /// first.
  std::vector<const ObjectShape*> shapes;
  /// Their ids, widths, fields and targets.
  std::vector<std::uintptr_t> layout;
  /// Something leads to another array of the first shape.
  bool is_nested = false;
  bool is_written = false;
  /// If all that is written are the elements of arrays, and all arrays of primitives have one
  /// width: that width. Otherwise 0.
  std::size_t written_width = 0;

 private:
  std::size_t number_of(const Shapes& all, const ObjectShape& shape);
  void add_target(const Shapes& all, std::optional<std::size_t> target);
};

}  // namespace offload

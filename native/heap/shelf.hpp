#pragma once

#include <cstddef>
#include <optional>

#include "device/range.hpp"
#include "heap/heap_reader.hpp"
#include "heap/shapes.hpp"

namespace offload {

/// A long array of references that a walk has found. What it points to lasts as long as the walk.
struct LongTable {
  std::size_t object;
  Handle array;
  std::size_t length;
  /// The positions that the call can read.
  Range reached;
  const Shapes* shapes;
  std::size_t shape;
};

/// What a survey has found behind one.
struct GraphSize {
  std::size_t bytes = 0;
  std::size_t objects = 0;
  std::size_t elements = 0;
  Nanos walk{};
};

/// Spares a walk the surveys of tables that are on the card, or may be left there. The walk's image
/// is of no use until each table that it has taken has been given an address.
class Shelf : Immovable {
 public:
  struct Taken {
    GraphSize size;
    bool read;
    bool written;
  };

  virtual ~Shelf() = default;

  /// Precedes each round of `take`.
  virtual void start_over() = 0;
  virtual std::optional<Taken> take(const LongTable& table) = 0;
  /// Among the arrays of such elements of which the heap is out of date. No survey may copy those
  /// without noting which they are.
  [[nodiscard]] virtual std::optional<int> shortest_deferred(compiler::Type elements) const = 0;
};

}  // namespace offload

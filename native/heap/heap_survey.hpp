#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "heap/heap_reader.hpp"

namespace offload {

/// Finds the objects that some long arrays of references lead to, on several threads, and puts
/// them into *parts* of an image. It keeps them alive. Its methods are called in this order, and
/// throw std::bad_alloc if the JVM has no room.
class HeapSurvey : Immovable {
 public:
  struct Part {
    std::size_t bytes;
    std::size_t objects;
    /// What the survey needs of the JVM's heap for it.
    std::size_t overhead;
    /// Of the objects that it is for, unless it has only copies.
    std::optional<std::size_t> shape;
  };
  using Pairs = std::vector<std::pair<std::size_t, std::size_t>>;

  virtual ~HeapSurvey() = default;

  /// For an object that the walk has found, and that the survey must not add again. They are
  /// numbered from 0.
  virtual void add_known(std::size_t number, Handle object, int class_id) = 0;
  /// For a known array, of which the kernel reads from `first` up to `end`. Returns the part with
  /// its references.
  virtual std::size_t add_table(Handle array, std::size_t shape, int first, int end) = 0;

  /// The batches of objects that are yet to be visited. A visit may add more.
  virtual std::size_t pending() = 0;
  /// Until then, several threads would be slower than one.
  virtual bool is_warm() = 0;
  /// For any thread.
  virtual void visit_next() noexcept = 0;

  /// The targets at which something has been met that the graph lacks. If there are any, the rest
  /// is incomplete.
  virtual std::vector<std::size_t> misfit_targets() = 0;
  /// What was met at the one with this position.
  virtual Handle misfit(std::size_t position) = 0;
  /// Shapes in which one object with an identity has been met. They must become one.
  virtual Pairs conflicts() = 0;
  /// The known objects that have been met, each with a shape.
  virtual Pairs meetings() = 0;
  virtual std::vector<Part> parts() = 0;
};

}  // namespace offload

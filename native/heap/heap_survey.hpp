#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "device/range.hpp"
#include "heap/heap_access.hpp"
#include "heap/heap_reader.hpp"

namespace offload {

/// A survey between calls. Any of the JVM's threads may use it.
class LastingSurvey : Immovable {
 public:
  virtual ~LastingSurvey() = default;

  /// Throws std::bad_alloc, also if a class of its objects has been unloaded.
  virtual std::unique_ptr<HeapSurvey> open() = 0;
};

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

  /// For a survey that stays on the card, and that results may refer to. Returns a part that stands
  /// for all of it.
  virtual std::size_t add_guest(HeapSurvey& kept) = 0;
  /// Takes the addresses on the card.
  virtual void locate(std::span<const DevicePointer> of_parts,
                      std::span<const DevicePointer> of_known) = 0;
  /// Where it has an object that is neither known nor copied. The address follows `locate`.
  virtual std::optional<DevicePointer> find(Handle object) = 0;
  /// Whether both have such an object, whose identity matters to one of them.
  virtual bool overlaps(HeapSurvey& other) = 0;

  // The rest is for a survey of one table that stays on the card.
  virtual std::unique_ptr<LastingSurvey> outlast_call() = 0;
  /// For any thread. The part then keeps no object alive. If it is to be watched, it notes where
  /// its objects lie. Returns false if the JVM has no room.
  virtual bool let_go(std::size_t part, bool is_watched) noexcept = 0;
  struct TablePlace {
    std::uintptr_t address;
    /// Of the references that have been surveyed.
    Range slots;
    /// No trace has the first page of some element, so another could take its address unseen.
    bool has_unwatched_elements;
  };
  /// Notes where the table now lies. A trace that finds it elsewhere fails.
  virtual TablePlace place_table() = 0;
  struct Trace {
    std::vector<Range> pages;
    /// On the card, the objects that it has found in new places on the heap.
    std::vector<Range> moved;
  };
  /// For any thread. Adds the pages on which some bytes of a part depend. Returns false if the
  /// objects no longer fit.
  virtual bool trace(std::size_t part, std::size_t offset, std::size_t bytes, Trace& found) = 0;
  /// Its objects are the parts. This thread has the stack to write with it.
  virtual std::unique_ptr<HeapBytes> bytes() = 0;
};

}  // namespace offload

// What a look-ahead tells of the path that a thread is about to take.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "compiler/classes.hpp"
#include "device/immovable.hpp"
#include "heap/heap_reader.hpp"

namespace offload {

/// A field or an element of an object that is on the heap already. Objects that the path makes for
/// itself have none. For a static field, `object` is its class.
struct HeapPlace {
  /// It lasts until the look-ahead returns. One object has one handle.
  Handle object;
  /// Null for an element. It lasts only as long as the handle, but its `id` as long as its class.
  const compiler::Field* field = nullptr;
  int index = 0;
  compiler::Type type = compiler::Type::kVoid;
};

/// Its methods end the look-ahead by throwing PathEnds.
class PathObserver : Immovable {
 public:
  virtual ~PathObserver() = default;

  /// Precedes the first read of an element of a primitive array, unless the path has written that.
  /// Gives the bits that the thread will find there, in the first bytes, if the heap lacks them
  /// yet.
  virtual std::optional<std::uint64_t> read(const HeapPlace& element) = 0;
  /// Precedes the first write of any place.
  virtual void write(const HeapPlace& place) = 0;
  /// The path completes an object with a final reference. Whoever gets hold of it, even by a race,
  /// must find what that leads to as it is now (JLS 17.5).
  virtual void freeze() {}
  /// Precedes each store of an object in such a place, where another thread might find it.
  virtual void publish() {}
  /// Whether another thread might change a variable between the look-ahead's read and the thread's.
  virtual bool may_be_raced() { return false; }
};

/// Why the thread cannot be followed any further.
struct PathEnds : std::exception {
  explicit PathEnds(std::string why) : cause(std::move(why)) {}
  std::string cause;
};

}  // namespace offload

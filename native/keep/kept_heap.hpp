// What keeping data on the card needs of a JVM. Unlike a HeapReader it outlasts a call, and serves
// any of the JVM's threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "heap/heap_access.hpp"
#include "lookahead/path_observer.hpp"

namespace offload {

/// A lasting reference to an object.
class Anchor : Immovable {
 public:
  virtual ~Anchor() = default;

  /// That of a weak one may be compared, and otherwise used only while its object is held.
  [[nodiscard]] virtual Handle handle() const = 0;
};

/// A place on the heap, and a value for it. It holds both.
class SavedPlace : Immovable {
 public:
  virtual ~SavedPlace() = default;

  /// Exchanges that value with the place's.
  virtual void swap() noexcept = 0;
};

/// Whatever makes an object throws std::bad_alloc.
class KeptHeap : Immovable {
 public:
  /// Why clean pages would not prove that something on the heap is unchanged, and the cure.
  struct Obstacles {
    std::optional<std::string> for_arrays;
    std::optional<std::string> for_graphs;
  };

  virtual ~KeptHeap() = default;

  virtual const Obstacles& obstacles() = 0;
  /// Where it lay a moment ago. These two need the lack of an obstacle.
  virtual std::uintptr_t address_of(Handle object) = 0;
  virtual std::uintptr_t address_of_elements(Handle array, compiler::Type type) = 0;

  /// Has the JVM compile the code for long arrays, in the background.
  virtual void rehearse(bool with_addresses) = 0;

  virtual std::unique_ptr<Anchor> weak(Handle object) = 0;
  virtual std::unique_ptr<Anchor> strong(Handle object) = 0;
  /// A weak handle is the same as null once its object has been collected.
  virtual bool same(Handle one, Handle other) = 0;
  virtual std::int32_t identity_hash(Handle object) = 0;
  virtual int length(Handle array) = 0;
  /// A weak handle.
  virtual Handle class_object(const compiler::Class& type) = 0;
  /// False if the class has been unloaded.
  virtual bool is_instance(Handle object, Handle class_object) = 0;

  /// For an array of primitives that is held while this lasts.
  virtual std::unique_ptr<HeapBytes> bytes_of(Handle array, compiler::Type type) = 0;
  /// For a few elements. Offsets are in bytes.
  virtual void read(Handle array, compiler::Type type, std::size_t offset,
                    std::span<std::byte> to) = 0;
  virtual void write(Handle array, compiler::Type type, std::size_t offset,
                     std::span<const std::byte> from) = 0;
  /// With the value that it has now.
  virtual std::unique_ptr<SavedPlace> save(const HeapPlace& place) = 0;

  /// Whether the program has any beside this one.
  virtual bool has_other_threads() = 0;
  /// Runs `action` on a thread that the JVM may not know, unless the JVM has ended.
  virtual void as_java_thread(const std::function<void()>& action) = 0;
};

}  // namespace offload

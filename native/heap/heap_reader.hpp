// What a walk needs of a JVM.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <span>

#include "compiler/object_graph.hpp"
#include "device/immovable.hpp"
#include "device/units.hpp"

namespace offload {

/// Thrown by a walk that would outlast the time that it is allowed, or the call itself.
struct WalkTooLong : std::exception {};
/// The call has ended in the middle of the walk. Another walk may find the site's next call.
struct WalkCutOff : WalkTooLong {};
/// That walk had only one thread; see HeapSurvey::is_warm.
struct ColdWalkCutOff : WalkCutOff {};
/// Such a walk would keep its call waiting for too long. A later one need not.
struct ColdWalkTooLong : WalkTooLong {};

/// A reference to an object on the heap, or null. Two handles of one object may differ.
using Handle = struct OpaqueObject*;

class Shapes;
class HeapSurvey;

struct SurveyTerms {
  /// The objects that the walk has found by itself, and about how many more will be shared.
  std::size_t known = 0;
  std::size_t shared = 0;
  /// It goes on after a misfit, to find others.
  bool learns = false;
};

/// The live heap, as one call can reach it. For one thread. Every handle that it returns is local
/// to that thread and must be dropped, except those from `keep`.
class HeapReader : Immovable {
 public:
  virtual ~HeapReader() = default;

  /// Precedes all other use. Returns whether another thread is running the call, which then cannot
  /// return before `close`. Throws WalkTooLong if it has ended already.
  virtual bool open() = 0;
  virtual void close() noexcept = 0;
  /// Whether that other thread is waiting to return.
  virtual bool call_has_ended() = 0;
  /// By a clock that stands still while `open` waits for a site's next call.
  [[nodiscard]] virtual Clock::time_point now() const { return Clock::now(); }

  virtual Handle source() = 0;
  virtual Handle function(std::size_t stage) = 0;
  /// The holder of the class's static fields. Null once the class is unloaded.
  virtual Handle statics(const compiler::Class& type) = 0;

  virtual Handle element(Handle array, int index) = 0;
  virtual Handle reference_field(Handle object, const compiler::Field& field) = 0;
  /// The value lies in the first bytes of the result.
  virtual std::uint64_t primitive_field(Handle object, const compiler::Field& field) = 0;
  /// `offset` is in bytes.
  virtual void primitive_elements(Handle array, compiler::Type type, std::size_t offset,
                                  std::span<std::byte> to) = 0;
  /// What a direct buffer or a segment covers, which stays allocated until `close`. Absent for one
  /// on the heap. Throws compiler::Refusal if a kernel may not use it.
  virtual std::optional<std::span<std::byte>> native_memory(Handle holder,
                                                            const compiler::Class& type) = 0;
  /// Throws std::bad_alloc.
  virtual std::unique_ptr<HeapSurvey> new_survey(const Shapes& shapes,
                                                 const SurveyTerms& terms) = 0;

  /// The candidate that has the object's class, or null.
  virtual const compiler::Node* node_of(Handle object,
                                        std::span<compiler::Node* const> candidates) = 0;
  /// Of an array or a DeviceArray of that class.
  virtual int length(Handle array, const compiler::Class& type) = 0;
  virtual std::int32_t identity_hash(Handle object) = 0;
  virtual bool same(Handle one, Handle other) = 0;

  virtual void drop(Handle local) noexcept = 0;
  /// Returns a handle that any thread may use until it is released. Throws std::bad_alloc.
  virtual Handle keep(Handle object) = 0;
  /// Ignores nulls.
  virtual void release(std::span<const Handle> kept) noexcept = 0;
};

/// Drops a local handle at the end of its scope.
class LocalHandle : Immovable {
 public:
  LocalHandle(HeapReader& heap, Handle handle) : heap_(heap), handle_(handle) {}
  ~LocalHandle() {
    if (handle_ != nullptr) heap_.drop(handle_);
  }

  operator Handle() const { return handle_; }

 private:
  HeapReader& heap_;
  Handle handle_;
};

}  // namespace offload

#pragma once

#include <cstddef>
#include <memory>

#include "heap/heap_walk.hpp"
#include "runtime/resident_array.hpp"
#include "transfer/host_array.hpp"

namespace offload {

/// The JVM, as one call sees it. For the calling thread.
class Caller : Immovable {
 public:
  struct Acquired {
    /// Null if the array is busy, or is not on a GPU.
    const ResidentArray* memory = nullptr;
    /// Another thread has it. The call is offered again once it is free.
    bool busy = false;
  };

  virtual ~Caller() = default;

  virtual HeapReader& heap() = 0;
  virtual std::unique_ptr<ClassSet> new_class_set() = 0;
  /// For the objects that the walk holds.
  virtual std::unique_ptr<HeapAccess> access(const HeapWalk& walk) = 0;
  /// Makes the array that the call returns, or finds a shard's part of it. Throws std::bad_alloc.
  virtual HostArray& make_array(compiler::Type elements, std::size_t length) = 0;

  /// The same for an array of references. Its handle lasts as long as this does.
  virtual Handle make_references(std::size_t length) = 0;
  /// Takes the memory of the DeviceArray that the call returns.
  virtual void keep_array(std::unique_ptr<ResidentArray> array) = 0;
  /// Whether the JVM has taken back the elements, which it may do until `keep_elements` agrees.
  virtual bool is_recalled() = 0;
  virtual bool keep_elements() = 0;

  /// Keeps a DeviceArray on its card until `release`. Never waits.
  virtual Acquired acquire(Handle device_array, bool writes) = 0;
  /// `written` says that the call has ended on the GPU, so that its writes count.
  virtual void release(Handle device_array, bool writes, bool written) noexcept = 0;
};

}  // namespace offload

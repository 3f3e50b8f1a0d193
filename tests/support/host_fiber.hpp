#pragma once

#include <array>
#include <cstddef>

#include "device/immovable.hpp"

namespace offload::test {

/// The buffer of __builtin_setjmp, which saves no signal mask and so makes no system call.
using JumpBuffer = std::array<void*, 5>;

[[noreturn]] void jump_to(JumpBuffer& place);

/// A stack on which a task can be suspended. It belongs to the thread that first starts it.
class Fiber : Immovable {
 public:
  /// It must not return: it ends by suspending itself.
  using Task = void(void* argument);

  /// Fibers that run in turn should differ in `number`, which keeps them apart in the cache.
  explicit Fiber(unsigned number);
  ~Fiber();

  /// Returns when the task suspends itself. An earlier task is dropped, and is not unwound.
  void start(Task* task, void* argument);
  void resume();
  /// For the task to call.
  void suspend();

 private:
  static void enter();

  std::byte* memory_;
  std::size_t stack_bytes_;
  bool entered_ = false;
  Task* task_ = nullptr;
  void* argument_ = nullptr;
  JumpBuffer bottom_{};
  JumpBuffer inside_{};
  JumpBuffer outside_{};
};

}  // namespace offload::test

#include "support/host_fiber.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include <cstdio>
#include <cstdlib>

#include "device/units.hpp"

namespace offload::test {
namespace {

/// Twice the most local memory that CUDA gives a thread. Only what is touched costs anything.
constexpr std::size_t kStackBytes = kMiB;
/// A frame of a generated kernel could step over a single page.
constexpr std::size_t kGuardBytes = 512 * kKiB;

thread_local Fiber* starting;

std::byte* map_stack() {
  void* memory = mmap(nullptr, kGuardBytes + kStackBytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED || mprotect(memory, kGuardBytes, PROT_NONE) != 0) {
    std::perror("host test device: no stack for a fiber");
    std::abort();
  }
  return static_cast<std::byte*>(memory);
}

}  // namespace

// A function may not both set a jump buffer and jump.
[[gnu::noinline]] void jump_to(JumpBuffer& place) { __builtin_longjmp(place.data(), 1); }

Fiber::Fiber(unsigned number)
    : memory_(map_stack()), stack_bytes_(kStackBytes - std::size_t{number % 64} * 320) {}

Fiber::~Fiber() { munmap(memory_, kGuardBytes + kStackBytes); }

void Fiber::start(Task* task, void* argument) {
  task_ = task;
  argument_ = argument;
  starting = this;
  if (__builtin_setjmp(outside_.data()) != 0) return;
  if (entered_) jump_to(bottom_);
  entered_ = true;
  // Only to get onto the stack, since each switch of this kind is a system call.
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {.ss_sp = memory_ + kGuardBytes, .ss_flags = 0, .ss_size = stack_bytes_};
  context.uc_link = nullptr;
  makecontext(&context, enter, 0);
  setcontext(&context);
}

void Fiber::enter() {
  __builtin_setjmp(starting->bottom_.data());
  starting->task_(starting->argument_);
  std::abort();
}

void Fiber::resume() {
  if (__builtin_setjmp(outside_.data()) == 0) jump_to(inside_);
}

void Fiber::suspend() {
  if (__builtin_setjmp(inside_.data()) == 0) jump_to(outside_);
}

}  // namespace offload::test

#pragma once

#include <span>

#include "support/prelude/host_abi.hpp"

namespace offload::test {

/// A launch's `__shared__` variables, which are its shared object's thread-local storage.
class SharedMemory {
 public:
  SharedMemory(const offload_host::Variables& variables, unsigned dynamic_bytes);

  /// So that a block finds neither zeros nor what the last one left. It overwrites the Variables.
  void poison();
  /// Whether a thread has written past the dynamic memory that the launch asked for.
  [[nodiscard]] bool overrun() const;

 private:
  std::span<char> all_;
  std::span<char> not_asked_for_;
};

}  // namespace offload::test

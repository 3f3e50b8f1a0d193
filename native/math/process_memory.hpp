#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "math/routine.hpp"

namespace offload::math {

/// The parts of this process in which code and its constants may lie. Nothing else is ever read,
/// so a wrong address cannot crash it.
class ProcessMemory {
 public:
  using Bytes = std::span<const std::uint8_t>;

  /// Starts with the program and its shared libraries.
  ProcessMemory();

  /// For code that was generated at run time.
  void add(Bytes part) { parts_.push_back(part); }

  /// Up to the end of its part; empty if it lies in none.
  [[nodiscard]] Bytes from(std::uintptr_t address) const;

  /// Throws Untranslated.
  [[nodiscard]] Word read(std::uintptr_t address, std::size_t width) const;

 private:
  std::vector<Bytes> parts_;
};

}  // namespace offload::math

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "compiler/classes.hpp"

namespace offload::compiler {

using TrapId = std::size_t;

/// A reason for a thread to give up.
struct Trap {
  enum class Kind : std::uint8_t { kException, kUnsupported, kInitialiser, kArenaFull };

  Kind kind;
  /// The construct, and where it is.
  std::string message;
  Class* awaited = nullptr;
};

}  // namespace offload::compiler

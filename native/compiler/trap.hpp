#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>

#include "compiler/classes.hpp"

namespace offload::compiler {

using TrapId = std::size_t;

/// A reason for a thread to give up.
struct Trap {
  enum class Kind : std::uint8_t {
    kException,
    kUnsupported,
    kInitialiser,
    kArenaFull,
    kUnreached,  ///< Code that is left out until an element is seen to need it.
  };

  Kind kind;
  /// The construct, and where it is.
  std::string message;
  Class* awaited = nullptr;
  /// For kUnreached: the calls that lead there, as ColdCode names them.
  std::set<std::string> calls{};
};

}  // namespace offload::compiler

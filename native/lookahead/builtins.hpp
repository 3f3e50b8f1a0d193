// The methods that a look-ahead runs by its own rules, and those that it never enters.
#pragma once

#include <string_view>

#include "compiler/classes.hpp"
#include "lookahead/limits.hpp"
#include "lookahead/live_thread.hpp"
#include "lookahead/path_heap.hpp"
#include "lookahead/value.hpp"

namespace offload::lookahead {

class Budget {
 public:
  void spend(int steps) {
    left_ -= steps;
    if (left_ < 0) stop("runs for too long before the next parallel stream");
  }

 private:
  int left_ = kMostSteps;
};

struct BuiltinCall {
  const compiler::Method& method;
  /// Their slots, with the receiver first.
  std::span<const Value> arguments;
  LiveThread& thread;
  PathHeap& heap;
  Budget& budget;
};

using Builtin = Value (*)(const BuiltinCall& call);

/// Null for a method that has none.
Builtin builtin_for(const compiler::Method& method);

/// Whether a class's methods reach memory or code in ways that their bytecode does not show.
bool is_opaque(std::string_view class_name);

}  // namespace offload::lookahead

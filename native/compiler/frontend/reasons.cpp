#include "compiler/frontend/reasons.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "compiler/classfile/linker.hpp"
#include "compiler/classfile/synthetic_class.hpp"
#include "compiler/frontend/substitutes.hpp"

namespace offload::compiler {
namespace {

struct Advice {
  /// The start of a method's full name.
  std::string_view method;
  std::string_view way_round;
};

constexpr std::string_view kPrintLater = "print or log after the stream, or only for rare elements";
constexpr std::string_view kOwnGenerator =
    "elements must not share one generator's state: give each a new Random(seed), or use "
    "ThreadLocalRandom";
constexpr std::string_view kCallOutside =
    "make that call outside the stream, or write it as plain Java";
constexpr std::string_view kLookUpFirst = "look that up before the stream, and capture the result";

/// The first that fits counts.
constexpr auto kAdvice = std::to_array<Advice>(
    {{"java.io.Print", kPrintLater},
     {"java.io.", "read and write outside the stream, through an array or a mapped buffer"},
     {"java.lang.Class.cast", "write a cast"},
     {"java.lang.Class.isInstance", "write instanceof"},
     {"java.lang.Class", kLookUpFirst},
     {"java.lang.String.format", "build the text with + or a StringBuilder, or after the stream"},
     {"java.lang.StringBuffer", "use a StringBuilder"},
     {"java.lang.System.currentTime", "take the time outside the stream"},
     {"java.lang.System.nanoTime", "take the time outside the stream"},
     {"java.lang.ThreadLocal.", "make that object inside the lambda, where it costs little"},
     {"java.lang.Thread.", "a kernel has no Java threads: stop it with a volatile flag"},
     {"java.lang.foreign.", "use a segment's get and set in a loop"},
     {"java.lang.invoke.", "call the method, or use the field or array, directly"},
     {"java.lang.reflect.", kLookUpFirst},
     {"java.util.Random.next", kOwnGenerator},
     {"java.util.SplittableRandom.next", kOwnGenerator},
     {"java.util.Collections.shuffle", kOwnGenerator},
     {"java.util.concurrent.Concurrent",
      "read from a HashMap, and gather results in an array or an atomic array"},
     {"java.util.concurrent.locks.",
      "use a synchronized block that only accumulates, or an atomic"},
     {"java.util.logging.", kPrintLater},
     {"java.util.random.RandomGenerator.next", kOwnGenerator},
     {"sun.misc.Unsafe", "use a buffer or a MemorySegment"}});

std::string way_round_call(const Method& method, std::string_view otherwise) {
  const std::string name = full_name(method);
  const auto* found = std::ranges::find_if(
      kAdvice, [&](const Advice& advice) { return name.starts_with(advice.method); });
  return std::string(found == kAdvice.end() ? otherwise : found->way_round);
}

/// Advice on reflection or threads is of no use where only the JDK's own code meets them.
std::string_view for_caller(std::string_view way_round) {
  const bool is_about_a_call =
      way_round != kPrintLater && way_round != kOwnGenerator &&
      std::ranges::find(kAdvice, way_round, &Advice::way_round) != kAdvice.end();
  return is_about_a_call || way_round.empty() ? kCallOutside : way_round;
}

/// A method reference has no line of its own.
std::string place_of(const Activation& function, int line) {
  const Activation* frame = &function;
  while (frame->caller != nullptr &&
         (is_synthetic(*frame->method->owner) || is_substitute(*frame->method->owner))) {
    line = frame->call_line;
    frame = frame->caller;
  }
  return location(*frame->method, line);
}

}  // namespace

Unsupported refusal_of(const Method& method) {
  return Unsupported(
      (method.is(kNative) ? "a call of the native method " : "a call of ") + full_name(method),
      way_round_call(method, kCallOutside));
}

const Activation* library_entry(const Activation& function) {
  for (const Activation* callee = &function;
       is_library(*callee->method->owner) && callee->caller != nullptr; callee = callee->caller) {
    if (!is_library(*callee->caller->method->owner)) return callee;
  }
  return nullptr;
}

std::string explain(const Activation& function, int line, const Trap& cause,
                    const std::string& way_round) {
  const auto with = [](const std::string& text, const std::string& advice) {
    return advice.empty() ? text : text + "; " + advice;
  };
  const Activation* entry = library_entry(function);
  if (entry == nullptr) return with(cause.message + " at " + place_of(function, line), way_round);
  // The user has made no such call.
  if (entry->caller->method->owner->name().starts_with("dev/offload/internal/stream/")) {
    return with(
        cause.message + " in the stream's steps or its collector, at " + place_of(function, line),
        way_round);
  }
  const std::string call =
      (is_substitute(*entry->called->owner) ? "string concatenation or a pattern"
                                            : "a call of " + full_name(*entry->called)) +
      " at " + place_of(*entry->caller, entry->call_line);
  if (cause.kind != Trap::Kind::kUnsupported) return cause.message + " in " + call;
  return with(call, way_round_call(*entry->called, for_caller(way_round)));
}

}  // namespace offload::compiler

// What a look-ahead needs of a JVM.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "compiler/classes.hpp"
#include "device/immovable.hpp"
#include "heap/heap_reader.hpp"

namespace offload::lookahead {

/// A frame of the thread, which is waiting for a call to return.
struct LiveFrame {
  /// Null if the method has been redefined since the frame began.
  const compiler::Method* method = nullptr;
  /// Of the call, in the bytecode.
  int offset = 0;
  /// The slots that lay under the call's arguments.
  int operands = 0;
};

/// What a slot, a field or an element holds.
struct Contents {
  /// A primitive lies in the first bytes. Zero for a reference.
  std::uint64_t bits = 0;
  Handle object = nullptr;
  /// Compiled code shows an object that it has never made as null.
  bool may_be_removed = false;
};

/// The thread that is about to return from a terminal, and the heap as it stands. Nothing here has
/// an effect that the program can see. Handles last until they are dropped or the look-ahead ends.
class LiveThread : Immovable {
 public:
  virtual ~LiveThread() = default;

  /// Turns to a frame: 0 is the terminal's, and 1 its caller's. Absent beyond the thread's first.
  virtual std::optional<LiveFrame> turn_to(int depth) = 0;
  virtual Contents local(int slot) = 0;
  virtual Contents operand(int slot) = 0;
  virtual bool holds_monitor() = 0;

  virtual compiler::Class& class_of(Handle object) = 0;
  virtual Handle class_object(const compiler::Class& type) = 0;
  /// `text` is in modified UTF-8.
  virtual Handle interned_string(const std::string& text) = 0;
  virtual std::int32_t identity_hash(Handle object) = 0;
  virtual bool same(Handle one, Handle other) = 0;
  virtual void drop(Handle object) = 0;

  /// `object` is null for a static field.
  virtual Contents field(Handle object, const compiler::Field& field) = 0;
  virtual int length(Handle array) = 0;
  virtual Contents element(Handle array, compiler::Type type, int index) = 0;

  /// Runs a function of Math or StrictMath on the bits of floats or doubles. Absent if it throws.
  virtual std::optional<std::uint64_t> call_math(const compiler::Method& method,
                                                 compiler::Type type,
                                                 std::span<const std::int64_t> arguments) = 0;
};

}  // namespace offload::lookahead

// The state of an x86 processor, as far as it is known before the arguments are. Working on it
// folds what is constant, and writes Steps for the rest.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "math/decoder.hpp"
#include "math/process_memory.hpp"
#include "math/routine.hpp"

namespace offload::math {

/// A pointer's variable holds only its offset from an origin that is known beforehand. So a routine
/// has no address in it, and its source is the same in every process.
struct Value {
  static constexpr std::uintptr_t kNumber = 0;
  static constexpr std::uintptr_t kStack = 1;
  /// A flag that is not worked out, or what has different origins on different paths.
  static constexpr std::uintptr_t kUnknown = 2;

  /// Implicit, so that constants read as they do in the manuals.
  Value(Word constant = 0) : term{.constant = constant} {}
  Value(Term offset, std::uintptr_t from) : term(offset), origin(from) {}

  static Value unknown() { return {{}, kUnknown}; }

  bool operator==(const Value&) const = default;

  Term term;
  /// One of the above, or the address of constants.
  std::uintptr_t origin = kNumber;
};

/// The low and the high half of a vector register.
using Vector = std::array<Value, 2>;

enum Register : std::uint8_t { kRax, kRcx, kRdx, kRbx, kRsp, kRbp };

/// kLess stands for the sign differing from the overflow flag.
enum class Flag : std::uint8_t { kCarry, kZero, kSign, kLess, kParity };

/// All its methods throw Untranslated.
class Machine {
  // The variables: halves of vector registers, registers, flags, words of stack, temporaries.
  static constexpr Variable kRegisters = 32;
  static constexpr Variable kFlags = kRegisters + 16;
  static constexpr Variable kStackWords = kFlags + 5;
  static constexpr Variable kTemporaries = kStackWords + 128;

 public:
  /// What is known of each variable between two instructions.
  using State = std::array<Value, kTemporaries>;

  /// The steps that must run before the first instruction, and the state that they leave.
  static State start(std::vector<Step>& steps);

  /// Keeps what holds in both, and returns whether that is less.
  static bool merge(State& known, const State& other);

  /// `end` is the address after the instruction.
  Machine(const State& entry, const Instruction& instruction, std::uintptr_t end,
          const ProcessMemory& memory, std::vector<Table>& tables)
      : state_(entry), instruction_(instruction), end_(end), memory_(memory), tables_(tables) {}

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  [[nodiscard]] const Instruction& instruction() const { return instruction_; }

  /// On numbers only.
  Value apply(Operation operation, const Value& a, const Value& b = {});
  /// These two also take pointers, where that makes sense.
  Value sum(const Value& a, const Value& b);
  Value difference(const Value& a, const Value& b);
  /// The low `width` bytes.
  Value truncated(const Value& value, std::size_t width);
  /// `whole`, with `width` bytes from `offset` on replaced.
  Value with_part(const Value& whole, std::size_t offset, std::size_t width, const Value& part);
  /// A pointer if the number is an address of constants.
  [[nodiscard]] Value constant(Word number) const;

  // Writing a register changes every Value that was read from it, so read and compute first.
  Value get(unsigned number, std::size_t width = 8);
  void set(unsigned number, const Value& value, std::size_t width = 8);
  [[nodiscard]] Vector vector(unsigned number) const;
  void set_vector(unsigned number, const Vector& value);
  [[nodiscard]] Value flag(Flag which) const;
  void set_flag(Flag which, const Value& value);

  Value load(const Value& pointer, std::size_t width);
  void store(const Value& pointer, std::size_t width, const Value& value);
  void push(const Value& value);
  Value pop();

  /// Of the instruction's operand in memory.
  Value address();
  /// Its last operand, in a register or in memory.
  Value get_rm(std::size_t width);
  void set_rm(const Value& value, std::size_t width);

 private:
  Value emit(Step step);
  void assign(Variable variable, const Value& value);
  [[nodiscard]] Variable register_variable(unsigned number, std::size_t width) const;
  static Variable stack_word(const Value& pointer, std::size_t width);

  State state_;
  const Instruction& instruction_;
  std::uintptr_t end_;
  const ProcessMemory& memory_;
  std::vector<Table>& tables_;
  std::vector<Step> steps_;
  Variable next_temporary_ = kTemporaries;
};

/// Each runs the machine's instruction and returns true, if it is of that kind. Jumps are neither.
bool run_integer_instruction(Machine& machine);
bool run_vector_instruction(Machine& machine);

/// 1 or 0, for the low four bits of a conditional opcode.
Value condition(Machine& machine, unsigned opcode);

}  // namespace offload::math

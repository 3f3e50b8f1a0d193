// The operations of the IR. An int serves as a condition, which holds unless it is 0.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace offload::compiler {

/// What passes may do with an operation.
enum class Effect : std::uint8_t {
  kPure,     ///< It can run anywhere, or not at all.
  kPartial,  ///< The same for the same operands, but safe only where the code had it.
  kPinned,   ///< It cannot move, and can go if its result is not used.
  kAction,   ///< It can neither move nor go.
  kTerminator,
};

// Each has its name, its effect, and its number of operands, or -1 if that varies. The name of a
// pure one is that of its function in kernels/generated.
// clang-format off
#define OFFLOAD_OPS(X)                                                                             \
  /* The immediate is its bits. It lies in no block. */                                            \
  X(kConstant, "constant", kPure, 0)                                                               \
  X(kParameter, "parameter", kPinned, 0)                                                           \
  /* The element's number in its range, or its index in the source array. */                       \
  X(kElement, "element", kPure, 0)                                                                 \
  /* The same, for the ends of the stretch that a thread collects. */                              \
  X(kFirstOfStretch, "first_of_stretch", kPure, 0)                                                 \
  X(kLastOfStretch, "last_of_stretch", kPure, 0)                                                   \
  /* The immediate is the root's number in the graph, or the input's in the kernel. */             \
  X(kRoot, "root", kPure, 0)                                                                       \
  X(kInput, "input", kPure, 0)                                                                     \
                                                                                                   \
  X(kAdd, "add", kPure, 2)                                                                         \
  X(kSub, "sub", kPure, 2)                                                                         \
  X(kMul, "mul", kPure, 2)                                                                         \
  X(kDiv, "div", kPartial, 2)                                                                      \
  X(kRem, "rem", kPartial, 2)                                                                      \
  X(kNeg, "neg", kPure, 1)                                                                         \
  X(kShl, "shl", kPure, 2)                                                                         \
  X(kShr, "shr", kPure, 2)                                                                         \
  X(kUshr, "ushr", kPure, 2)                                                                       \
  X(kBitAnd, "bit_and", kPure, 2)                                                                  \
  X(kBitOr, "bit_or", kPure, 2)                                                                    \
  X(kBitXor, "bit_xor", kPure, 2)                                                                  \
  X(kCompare, "compare", kPure, 2)                                                                 \
  X(kCompareNanLess, "compare_nan_less", kPure, 2)                                                 \
  X(kCompareNanGreater, "compare_nan_greater", kPure, 2)                                           \
  X(kToByte, "to_byte", kPure, 1)                                                                  \
  X(kToChar, "to_char", kPure, 1)                                                                  \
  X(kToShort, "to_short", kPure, 1)                                                                \
  X(kToInt, "to_int", kPure, 1)                                                                    \
  X(kToLong, "to_long", kPure, 1)                                                                  \
  X(kToFloat, "to_float", kPure, 1)                                                                \
  X(kToDouble, "to_double", kPure, 1)                                                              \
  X(kToBits, "to_bits", kPure, 1)                                                                  \
  X(kFromBits, "from_bits", kPure, 1)                                                              \
  X(kAbsolute, "absolute", kPure, 1)                                                               \
  X(kLeast, "least", kPure, 2)                                                                     \
  X(kGreatest, "greatest", kPure, 2)                                                               \
  X(kSquareRoot, "square_root", kPure, 1)                                                          \
  X(kFusedMultiplyAdd, "fused_multiply_add", kPure, 3)                                             \
  X(kRoundDown, "round_down", kPure, 1)                                                            \
  X(kRoundUp, "round_up", kPure, 1)                                                                \
  X(kRoundToEven, "round_to_even", kPure, 1)                                                       \
  X(kNearestRemainder, "nearest_remainder", kPure, 2)                                              \
  X(kMultiplyHigh, "multiply_high", kPure, 2)                                                      \
  X(kBitCount, "bit_count", kPure, 1)                                                              \
  X(kLeadingZeros, "leading_zeros", kPure, 1)                                                      \
  X(kTrailingZeros, "trailing_zeros", kPure, 1)                                                    \
  /* The immediate is the routine's number in the kernel. */                                       \
  X(kMachineCall, "machine_call", kPinned, -1)                                                     \
  /* The same, with a first operand: the trap that it raises if it has no answer. */               \
  X(kCheckedCall, "checked_call", kAction, -1)                                                     \
  X(kIsAnswer, "machine::is_answer", kPure, 1)                                                     \
  /* 64 bits. The immediate is 1 in a loop whose iterations the lanes share out. */                \
  X(kRandom, "random_bits", kPinned, 0)                                                            \
                                                                                                   \
  X(kEqual, "equal", kPure, 2)                                                                     \
  X(kLess, "less", kPure, 2)                                                                       \
  X(kLessOrEqual, "less_or_equal", kPure, 2)                                                       \
  X(kIsZero, "is_zero", kPure, 1)                                                                  \
  X(kIsNotZero, "is_not_zero", kPure, 1)                                                           \
  X(kSelect, "select", kPure, 3)                                                                   \
  X(kIsSet, "is_set", kPure, 1)                                                                    \
  X(kIsSame, "is_same", kPure, 2)                                                                  \
  /* A reference, and the class ids that pass. */                                                  \
  X(kHasClass, "has_class", kPure, -1)                                                             \
  X(kHasAddress, "has_address", kPure, 1)                                                          \
  /* Whether the kernel made an object, which may otherwise be one of the heap's. */               \
  X(kIsMade, "is_made", kPure, 1)                                                                  \
  X(kLength, "length", kPure, 1)                                                                   \
  X(kInBounds, "in_bounds", kPure, 2)                                                              \
  /* An array, an index and a count. */                                                            \
  X(kRangeInBounds, "range_in_bounds", kPure, 3)                                                   \
                                                                                                   \
  /* Trip counts are unsigned. This is the one of a loop from `low` up to `high` in steps of 1. */ \
  X(kDistance, "distance", kPure, 2)                                                               \
  /* A start, a bound, a step, and whether the loop descends and includes the bound. It traps */   \
  /* if the counter would wrap. */                                                                 \
  X(kTripCount, "trip_count", kPartial, 5)                                                         \
  /* An array, a first index, a stride and a trip count. */                                        \
  X(kStaysInBounds, "stays_in_bounds", kPure, 4)                                                   \
  /* A trip count, a shift and a stride: whether the iterations' indices cannot wrap. */           \
  X(kStrideFits, "stride_fits", kPure, 3)                                                          \
  /* As kTripCount, but from the counter's present value, and at most the last operand. */         \
  X(kStripLength, "strip_length", kPure, 6)                                                        \
                                                                                                   \
  /* Unless the condition holds, it raises the trap whose number is the immediate. */              \
  X(kGuard, "guard", kAction, 1)                                                                   \
  /* Traps if a clamped load was out of bounds. */                                                 \
  X(kSettle, "settle", kAction, 0)                                                                 \
  /* Counts so many statements, and now and then ends the thread if the launch has trapped. */     \
  X(kPoll, "poll", kAction, 1)                                                                     \
  /* May drop the element for now, to run it again later. See java_put_off.hpp. */                 \
  X(kPutOff, "put_off", kAction, 0)                                                                \
  /* The accesses start with an object, and for an array an index. Only guards check those. */     \
  X(kLoad, "load", kPinned, 2)                                                                     \
  X(kClampedLoad, "clamped_load", kAction, 2)                                                      \
  /* Whether so many elements as the immediate lie in bounds, and are aligned; and one of them. */ \
  X(kCanLoadWide, "can_load_wide", kPure, 2)                                                       \
  X(kWideLoad, "wide_load", kPartial, 2)                                                           \
  X(kStore, "store", kAction, 3)                                                                   \
  /* As System.arraycopy, and as Arrays.sort with a start and a count. */                          \
  X(kCopyRange, "copy_range", kAction, 5)                                                          \
  X(kSortRange, "sort_range", kAction, 3)                                                          \
  /* After the layout, the immediate is the field's offset. */                                     \
  X(kGetField, "get_field", kPinned, 1)                                                            \
  X(kPutField, "put_field", kAction, 2)                                                            \
  /* A constructor's store into `this`. It gives the object as it is afterwards. */                \
  X(kInitField, "init_field", kAction, 2)                                                          \
  /* The immediate is the node. An array has a length for each dimension. */                       \
  X(kNewObject, "new_object", kPinned, 0)                                                          \
  X(kNewArray, "new_array", kPinned, -1)                                                           \
  /* A reference to an object that lies nowhere, from its class id. */                             \
  X(kValueObject, "value_object", kPure, 1)                                                        \
  /* As kPutField and kStore, but atomic, and `by` an operation on the old value. */               \
  X(kUpdateField, "update_field", kAction, 2)                                                      \
  X(kUpdate, "update", kAction, 3)                                                                 \
  /* Until merge-updates, these bracket a synchronized block or an atomic method. The immediate */ \
  /* is the trap for one that does more than update. A lock on a made object has no operand. */    \
  X(kLock, "lock", kAction, -1)                                                                    \
  X(kAtomic, "atomic", kAction, 0)                                                                 \
  X(kUnlock, "unlock", kAction, 0)                                                                 \
  /* Only the front end has these. */                                                              \
  X(kCall, "call", kAction, -1)                                                                    \
                                                                                                   \
  /* The code of a recursive method lies between these two. The immediate numbers the method. */   \
  X(kEnter, "enter", kAction, 0)                                                                   \
  X(kLeave, "leave", kAction, 0)                                                                   \
  /* Runs that code again, and goes on. Its operands are kept on the stack meanwhile. */           \
  X(kRecurse, "recurse", kAction, -1)                                                              \
  X(kMayRecurse, "may_recurse", kPinned, 0)                                                        \
  /* Arguments and results pass through variables, which the immediate numbers. */                 \
  X(kSend, "send", kAction, 1)                                                                     \
  X(kReceive, "receive", kPinned, 0)                                                               \
                                                                                                   \
  /* The number of the iteration that a lane runs, in the body of a spread or a share. */          \
  X(kIteration, "iteration", kAction, 0)                                                           \
  /* In place of a poll. The immediate is its statements. */                                       \
  X(kHeedOtherLanes, "heed_other_lanes", kAction, 0)                                               \
  X(kKeptLoad, "kept_load", kPinned, 2)                                                            \
  X(kKeptStore, "kept_store", kAction, 3)                                                          \
  X(kPutBack, "put_back", kAction, 0)                                                              \
  /* From its first value. The immediate is the Op that adds a term to it. */                      \
  X(kAccumulator, "accumulator", kPinned, 1)                                                       \
  X(kOffer, "offer", kAction, 2)                                                                   \
  X(kTotal, "total", kPinned, 1)                                                                   \
  X(kIsLeader, "is_leader", kPinned, 0)                                                            \
  /* The value that the team's leader has. */                                                      \
  X(kBroadcast, "broadcast", kPinned, 1)                                                           \
                                                                                                   \
  X(kJump, "jump", kTerminator, 0)                                                                 \
  X(kBranch, "branch", kTerminator, 1)                                                             \
  /* A value, and a key for each edge but the last. */                                             \
  X(kSwitch, "switch", kTerminator, -1)                                                            \
  /* Each of these three is all of a loop's header, with edges to the body and the exit. */        \
  /* A trip count, a shift, and a condition without which one lane runs all iterations. */         \
  X(kSpread, "spread", kTerminator, 3)                                                             \
  /* A trip count. */                                                                              \
  X(kSpreadKept, "spread_kept", kTerminator, 1)                                                    \
  /* A trip count, and the accumulators. The immediate is how many iterations a lane overlaps. */  \
  X(kShare, "share", kTerminator, -1)                                                              \
  X(kReturn, "return", kTerminator, -1)                                                            \
  /* A filter has dropped the element. */                                                          \
  X(kDrop, "drop", kTerminator, 0)                                                                 \
  X(kTrap, "trap", kTerminator, 0)
// clang-format on

enum class Op : std::uint8_t {
#define OFFLOAD_ENUMERATOR(op, name, effect, operands) op,
  OFFLOAD_OPS(OFFLOAD_ENUMERATOR)
#undef OFFLOAD_ENUMERATOR
};

struct OpInfo {
  std::string_view name;
  Effect effect;
  int operands;
};

const OpInfo& info(Op op);
std::optional<Op> op_named(std::string_view name);

constexpr bool is_update(Op op) { return op == Op::kUpdate || op == Op::kUpdateField; }

constexpr bool runs_in_lanes(Op header) {
  return header == Op::kSpread || header == Op::kSpreadKept || header == Op::kShare;
}

}  // namespace offload::compiler

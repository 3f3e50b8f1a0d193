// The passes. None changes a result, and a kernel traps wherever Java would throw.
#pragma once

#include <span>
#include <string_view>

#include "compiler/ir/kernel.hpp"

namespace offload::compiler {

struct Pass {
  std::string_view name;
  void (*run)(Kernel&);
};

/// In their order.
std::span<const Pass> all_passes();
/// Verifies the IR afterwards, and throws Refusal if it is broken.
void run_pass(const Pass& pass, Kernel& kernel);

/// Folds constants and branches, turns branches to traps into guards, joins blocks, and removes
/// what is dead. Canonical loops stay so.
void simplify(Kernel& kernel);
void simplify(Function& function, const Kernel& kernel);
/// Gives the fields of an object, or the elements of a short array, variables of their own, if
/// every access is sure to go to the latest object of that one `new`. So a stream becomes a plain
/// loop.
void promote_objects(Kernel& kernel);

/// Gives each loop one preheader and one latch.
void make_loops_canonical(Kernel& kernel);

/// Turns synchronized blocks and atomic methods that only accumulate into updates, and any others
/// on shared objects into traps.
void merge_updates(Kernel& kernel);

/// Decides where each temporary object is kept, and where the fields of all objects lie.
void lay_out(Kernel& kernel);
/// Gives each field of an object that lies nowhere a value of its own.
void replace_objects_by_values(Kernel& kernel);
/// Turns roots and their fields into inputs, and gives all other accesses their offsets and memory.
void lower_accesses(Kernel& kernel);
/// Works out an index in ints, where the code has it as an offset in longs.
void narrow_longs(Kernel& kernel);

/// Lets the threads of a warp share the sectors of their arenas, if no access may also lead
/// elsewhere.
void interleave_arenas(Kernel& kernel);

/// Makes counted loops of those that step by one until they meet their bound, as an iterator's
/// does, or that test at their end, as Scala's and Kotlin's ranges do.
void count_loops(Kernel& kernel);

/// Gives each induction variable one step, and works out its last value before its loop.
void find_induction_variables(Kernel& kernel);
/// Marks the arrays that need no upload, since each element of the call reads only what it has
/// written there, as when it clears a row and then adds to it.
void find_overwritten_arrays(Kernel& kernel);
/// Makes `run_in_lanes`, if the loops that write to shared arrays have independent iterations.
void spread_loops(Kernel& kernel);
/// Lets the lanes of a warp work out a reduction's terms together, and add them in Java's order.
void share_reductions(Kernel& kernel);
/// Checks before a counted loop what each of its iterations would, and moves constant loads there.
void hoist_guards(Kernel& kernel);
/// A guard's branch keeps loads from overlapping. So a load clamps its index and sets a flag, and
/// the thread traps at the next point where a wrong value could do harm.
void defer_guards(Kernel& kernel);
/// Where machine code is called very often, moves the check of its answer into the callee. NVRTC's
/// time grows with the square of a function's branches.
void outline_checks(Kernel& kernel);
/// Lets a thread in a long loop notice that the launch has trapped or is cancelled. A counted inner
/// loop runs in strips with a poll before each, and any other polls at its latch.
void poll_loops(Kernel& kernel);
/// Lets a thread that goes along a row by itself load 16 bytes at a time.
void widen_loads(Kernel& kernel);

/// Finds the values that each recursive call must keep on the stack, and lets it poll.
void save_frames(Kernel& kernel);

}  // namespace offload::compiler

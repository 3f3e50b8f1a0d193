#pragma once

#include <span>
#include <string>
#include <vector>

#include "compiler/frontend/activation.hpp"
#include "compiler/trap.hpp"

namespace offload::compiler {

/// Names the application's methods to which the functions lead first, past the JDK's glue and
/// Offload's own: "Saxpy.lambda$run$0(Saxpy.java:12)". Null functions are skipped.
std::string user_methods(std::span<Activation* const> functions);

/// For each of the application's functions that the glue calls and that never returns, the traps at
/// which its paths end.
std::vector<std::vector<TrapId>> dead_ends_of_user(const Activation& glue);

/// If the function returns only by skipping some loop of the application's, the traps at which its
/// other paths end. Otherwise none.
std::vector<TrapId> dead_ends_in_loops(const Activation& function);

}  // namespace offload::compiler

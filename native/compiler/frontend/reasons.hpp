// Says why a thread gives up, in terms of the user's own code.
#pragma once

#include <string>

#include "compiler/frontend/activation.hpp"
#include "compiler/trap.hpp"

namespace offload::compiler {

/// For a method that a kernel cannot run.
Unsupported refusal_of(const Method& method);

/// The activation of library code that the application has called, and that led to `function`. Null
/// if that is the application's own, or if the application has no part in it.
const Activation* library_entry(const Activation& function);

/// The construct, its place, and any way round it.
std::string explain(const Activation& function, int line, const Trap& cause,
                    const std::string& way_round);

}  // namespace offload::compiler

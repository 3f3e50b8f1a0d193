#pragma once

#include <span>
#include <string>

#include "compiler/frontend/activation.hpp"

namespace offload::compiler {

/// Names the application's methods to which the functions lead first, past the JDK's glue and
/// Offload's own: "Saxpy.lambda$run$0(Saxpy.java:12)". Null functions are skipped.
std::string user_methods(std::span<Activation* const> functions);

}  // namespace offload::compiler

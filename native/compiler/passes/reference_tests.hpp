#pragma once

#include "compiler/ir/kernel.hpp"

namespace offload::compiler {

/// Narrows the points-to sets of parameters to what their arguments can be, and answers the tests
/// of a reference that its set decides. The front end must allow for null in every field of a new
/// object, so there is much to gain once those are values. Returns whether it has answered any.
bool answer_reference_tests(Kernel& kernel, Function& function);

}  // namespace offload::compiler

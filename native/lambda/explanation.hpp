// What can be said of a call without running it. None of it needs a GPU.
#pragma once

#include <optional>
#include <string>

#include "lambda/lambda_call.hpp"

namespace offload {

/// Translates the call. If that gives a kernel which can run, the reason is kExplained, the problem
/// is where that kernel may trap, and the outcome has the call's demand.
LambdaOutcome appraise_call(const LambdaCall& call);

/// Translates and compiles, and says what came of it.
LambdaOutcome explain_call(const LambdaCall& call);

/// Gives nothing if the call's code provably has no side effects, and otherwise why it may.
std::optional<std::string> find_side_effect(const LambdaCall& call);

}  // namespace offload

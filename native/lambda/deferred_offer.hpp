#pragma once

#include <optional>

#include "lambda/lambda_call.hpp"

namespace offload {

/// For a call that finds its thread's deferral open. It runs none of the program's code, since the
/// heap is out of date. Gives nothing if the call cannot be part of the deferral.
std::optional<LambdaOutcome> offer_in_deferral(const LambdaCall& call);

}  // namespace offload

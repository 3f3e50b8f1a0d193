// A whole call, on the thread that makes it.
#pragma once

#include "lambda/lambda_call.hpp"

namespace offload {

/// Chooses the call's course, and runs it if that is the GPU.
LambdaOutcome offer_call(const LambdaCall& call);

/// Notes what the JVM has taken for a call that a variant fitted, or would have taken for all of
/// it.
void report_jvm_time(LambdaSite& site, int variant, std::size_t count, Nanos time);

}  // namespace offload

// Java's Pipeline, Routing and Outcome: a call with lambdas, its policy state, and its result.
#pragma once

#include <jni.h>

#include "jvm/java_caller.hpp"
#include "lambda/request.hpp"

namespace offload::jni {

LambdaRequest read_request(JNIEnv* env, jobject pipeline);
OfferTerms read_terms(JNIEnv* env, jobject routing, std::optional<Reason> forced);
/// All but the decision. Allocates nothing for a call that ran on the GPU.
void write_outcome(JNIEnv* env, const LambdaOutcome& done, const jvm::JavaCaller& caller,
                   jobject routing, jobject outcome);

}  // namespace offload::jni

// Java's Pipeline, Routing, Progress and Outcome: a call with lambdas, its state, and its result.
#pragma once

#include <jni.h>

#include "jvm/java_caller.hpp"
#include "lambda/request.hpp"
#include "offload/options.hpp"
#include "plan/shard_pace.hpp"

namespace offload::jni {

LambdaRequest read_request(JNIEnv* env, jobject pipeline);
OfferTerms read_terms(JNIEnv* env, jobject routing, const Options& options);
jlong read_deferral(JNIEnv* env, jobject routing);
/// A local reference to the Shadows of a dry run, or null.
jobject read_shadows(JNIEnv* env, jobject routing);
Progress read_progress(JNIEnv* env, jobject progress);
void write_order(JNIEnv* env, const ShardPace::Order& order, std::size_t gpus_wanted,
                 jobject progress);
/// All but the decision. Allocates nothing for a call that ran on the GPU.
void write_outcome(JNIEnv* env, const LambdaOutcome& done, jvm::JavaCaller& caller, jobject routing,
                   jobject outcome);

}  // namespace offload::jni

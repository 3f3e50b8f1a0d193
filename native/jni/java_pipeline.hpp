// dev.offload.internal.bridge.PipelineFrame, in which a call with lambdas comes from Java and its
// outcome returns.
#pragma once

#include <jni.h>

#include "jvm/java_caller.hpp"
#include "lambda/lambda_site.hpp"
#include "lambda/request.hpp"

namespace offload::jni {

LambdaRequest read_request(JNIEnv* env, jobject pipeline);
OfferTerms read_terms(JNIEnv* env, jobject pipeline, std::optional<Reason> forced);
LambdaSite& read_site(JNIEnv* env, jobject pipeline);
std::size_t read_count(JNIEnv* env, jobject pipeline);
unsigned read_processors(JNIEnv* env, jobject pipeline);
int read_variant(JNIEnv* env, jobject pipeline);

void write_variant(JNIEnv* env, int variant, jobject pipeline);
/// All but the decision.
void write_outcome(JNIEnv* env, const LambdaOutcome& outcome, const jvm::JavaCaller& caller,
                   jobject pipeline);

}  // namespace offload::jni

#pragma once

#include <jni.h>

#include "lambda/lambda_site.hpp"

namespace offload::jni {

/// For a handle from NativeLambdas.newSite.
LambdaSite& site_at(jlong address);

/// Registers the native methods of dev.offload.internal.bridge.NativeLambdas.
void bind_lambdas(JNIEnv* env);

}  // namespace offload::jni

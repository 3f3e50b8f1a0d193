// dev.offload.internal.bridge.Call, in which a decision and its costs return to Java.
#pragma once

#include <jni.h>

#include "offload/decision.hpp"
#include "profile/work.hpp"

namespace offload::jni {

void bind_call_fields(JNIEnv* env);
/// Allocates nothing, unless the decision has a text.
void write_decision(JNIEnv* env, const Decision& decision, jobject call);

/// Lasts while a native method may use a GPU, and leaves the device, bytes and phases in its Call.
class CallAccount : Immovable {
 public:
  /// What follows a call's kernels adds to its download.
  enum class Phases : std::uint8_t { kReplace, kAdd };

  CallAccount(JNIEnv* env, jobject call, Phases phases = Phases::kReplace);
  ~CallAccount();

 private:
  JNIEnv* env_;
  jobject call_;
  const Phases phases_;
  profile::CallScope scope_;
};

}  // namespace offload::jni

#pragma once

#include <jni.h>

#include <cstdint>
#include <vector>

namespace offload::jvm {

/// The JDK's private classes for walking a stack. The constructor throws PendingJavaException if
/// they are not as expected.
struct FrameAccess {
  /// The forms of callStackWalk.
  enum class Walk : std::uint8_t { kOfJdk17, kOfJdk19, kOfJdk22 };

  explicit FrameAccess(JNIEnv* env);

  std::vector<jmethodID> bridges;
  jclass object;
  jobject walker;
  jobject identity;

  jclass traverser;
  jmethodID new_traverser;
  jfieldID depth;
  jfieldID buffer_field;
  jfieldID scope = nullptr;
  jclass buffer;
  jfieldID origin;
  jint first_origin;
  Walk walk;
  jmethodID call_walk;

  jclass frame;
  jmethodID new_frame;
  jfieldID bci;
  jfieldID mode;
  jfieldID locals;
  jfieldID operands;
  jfieldID monitors;
  jclass primitive;
  jfieldID primitive_value;

 private:
  void find_walk(JNIEnv* env);
};

/// Null if this JDK does not show its frames in the way that is known.
const FrameAccess* frame_access(JNIEnv* env);

}  // namespace offload::jvm

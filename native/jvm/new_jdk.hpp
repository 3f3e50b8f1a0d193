// What holds on a JDK that is newer than those which Offload was written for.
#pragma once

#include <jni.h>

#include <optional>
#include <string>

namespace offload::jvm {

/// On such a JDK, says that Offload does not know `how` it does something. It is for what no
/// self-test can prove.
std::optional<std::string> unless_jdk_is_known(JNIEnv* env, const char* how);

/// Throws compiler::Unsupported if this JDK is not as the compiler takes it to be, in what concerns
/// that class. The first call for a class may run its self-test.
void require_self_test(JNIEnv* env, const std::string& class_name);

/// The same for the reading and writing of any object. Throws compiler::Refusal.
void require_known_layout(JNIEnv* env);

}  // namespace offload::jvm

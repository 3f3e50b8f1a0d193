
#pragma once

#include <jni.h>

#include <vector>

#include "compiler/classes.hpp"

namespace offload::jvm {

/// As compiler::Class has it. JVMTI shows no BootstrapMethods attribute, so this asks the JDK's own
/// linker. That resolves the constants, and links no call site. Throws compiler::Unsupported.
std::vector<compiler::BootstrapArgument> bootstrap_arguments(JNIEnv* env, jclass type, int index);

}  // namespace offload::jvm

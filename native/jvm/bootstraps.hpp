
#pragma once

#include <jni.h>

#include <vector>

#include "compiler/classes.hpp"

namespace offload::jvm {

/// As compiler::Class has it. JVMTI shows no BootstrapMethods attribute, so this asks the JDK's own
/// linker. That resolves the constants, and links no call site. Unless it
/// `may_load` classes, a constant that is still unresolved is of no kind. Throws
/// compiler::Unsupported.
std::vector<compiler::BootstrapArgument> bootstrap_arguments(JNIEnv* env, jclass type, int index,
                                                             bool may_load);

}  // namespace offload::jvm

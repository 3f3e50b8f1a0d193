// How this JVM works out the functions of Math and StrictMath whose results Java leaves open.
#pragma once

#include <jni.h>

#include "compiler/classes.hpp"

namespace offload::jvm {

/// As compiler::Class::machine_code. `owner` is the method's class.
const compiler::MachineCode* math_machine_code(JNIEnv* env, jclass owner,
                                               const compiler::Method& method);

}  // namespace offload::jvm

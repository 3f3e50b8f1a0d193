#pragma once

namespace offload::jni {

/// Closes the ExitGate as the JVM ends, ahead of every exit handler, even if Runtime.halt skips the
/// shutdown hooks. Call it before compiling, and not sooner: using JVMTI slows virtual threads.
void close_gate_at_vm_death();

}  // namespace offload::jni

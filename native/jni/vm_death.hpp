#pragma once

namespace offload::jni {

/// Closes the ExitGate and flushes the profile as the JVM ends: after the shutdown hooks, even if
/// Runtime.halt skips them, and ahead of every exit handler. Call it before compiling or once the
/// JVM has begun to exit, and not sooner: using JVMTI slows virtual threads.
void close_gate_at_vm_death();

}  // namespace offload::jni

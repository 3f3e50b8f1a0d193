#pragma once

namespace offload::jvm {

/// Closes the ExitGate as the JVM ends: after the shutdown hooks, even if
/// Runtime.halt skips them, and ahead of every exit handler. Call it before compiling or once the
/// JVM has begun to exit, and not sooner: using JVMTI slows virtual threads.
void close_gate_at_vm_death();

/// Adds to what is done then, in this order.
void after_gate_closes(void (*action)());

}  // namespace offload::jvm

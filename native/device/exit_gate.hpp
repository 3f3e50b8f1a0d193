#pragma once

#include "device/device.hpp"

namespace offload {

/// Held around every call to CUDA or NVRTC. They tear themselves down in exit handlers while other
/// threads still run, so the exiting thread first closes the gate and waits for those inside.
class ExitGate : Immovable {
 public:
  class Extension;
  class Step;

  /// Throws DeviceError once the gate is closed, and where ForkGuard has a failure.
  ExitGate();
  ~ExitGate();

  /// Closes the gate at exit, ahead of all exit handlers registered so far.
  static void close_at_exit();
  /// If this is the main thread, closes the gate when it exits, ahead of every exit handler. That
  /// covers those that NVRTC registers in the middle of its first call. Returns whether it will.
  static bool close_as_main_exits();
  static void close();
  /// For a long call to give up early.
  static bool closed();
};

/// Keeps the gate open to this thread alone, which can then stop its kernels once it sees `closed`.
class ExitGate::Extension : Immovable {
 public:
  Extension();
  ~Extension();

 private:
  ExitGate gate_;
};

/// For a step that surely ends, but may take longer than a hung driver is waited for.
class ExitGate::Step : Immovable {
 public:
  Step();
  ~Step();

 private:
  ExitGate gate_;
};

}  // namespace offload

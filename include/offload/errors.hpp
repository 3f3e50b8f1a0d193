#pragma once

#include <stdexcept>
#include <string>

#include "offload/decision.hpp"

namespace offload {

/// Any trouble that keeps a call off the GPU. The message gives the cause and the cure.
class DeviceError : public std::runtime_error {
 public:
  DeviceError(Reason reason, const std::string& message)
      : std::runtime_error(message), reason_(reason) {}

  [[nodiscard]] Reason reason() const { return reason_; }
  /// Whether every later call would fail too.
  [[nodiscard]] bool permanent() const { return reason_ >= Reason::kNoDriver; }
  [[nodiscard]] bool out_of_memory() const {
    return reason_ == Reason::kDeviceMemory || reason_ == Reason::kHostMemory;
  }
  [[nodiscard]] Decision decision() const { return {reason_, what()}; }

 private:
  Reason reason_;
};

/// The source is wrong, or there is no compiler. The device is none the worse for it.
class CompileError : public std::runtime_error {
 public:
  /// The message is the compiler's log, or else the cause and the cure.
  CompileError(bool compiler_missing, const std::string& message)
      : std::runtime_error(message), compiler_missing_(compiler_missing) {}

  [[nodiscard]] bool compiler_missing() const { return compiler_missing_; }

 private:
  bool compiler_missing_;
};

}  // namespace offload

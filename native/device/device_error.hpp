#pragma once

#include <stdexcept>
#include <string>

#include "offload/decision.hpp"

namespace offload {

/// Any trouble that sends a call back to the CPU. The message gives the cause and the cure.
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

}  // namespace offload

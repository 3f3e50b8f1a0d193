#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "profile/instruments.hpp"

namespace offload::test {

/// Stands for CUPTI. It sees only the kernels that a test passes to `launch`.
class ScriptedInstruments final : public profile::Instruments {
 public:
  /// What starting throws, unless it is empty.
  std::string tracing_trouble;
  std::string counting_trouble;
  int counts_started = 0;
  /// What the count in progress will give.
  std::vector<Counted> counted;

  /// The kernel takes a microsecond, and makes `loads` requests.
  void launch(const std::string& symbol, double loads = 0) {
    if (listener_ == nullptr) return;
    listener_->launching(++last_launch_, symbol, /*local_bytes=*/0);
    if (counting_) {
      counted.push_back({{.load_requests = loads}, Nanos(1000)});
      untraced_.emplace_back(last_launch_, "CuptisOwn");
    }
    untraced_.emplace_back(last_launch_, symbol);
    listener_->launched();
  }

  void start_tracing(Listener& listener) override {
    if (!tracing_trouble.empty()) throw std::runtime_error(tracing_trouble);
    listener_ = &listener;
  }

  profile::DeviceRecord describe(int device) override { return {device, "scripted", 1e9}; }

  void flush() override {
    for (const auto& [launch, symbol] : std::exchange(untraced_, {})) {
      listener_->traced(launch, symbol, {.name = symbol, .ns = 1000});
    }
  }

  void flush_last() override { flush(); }

  void start_counting(int /*device*/) override {
    ++counts_started;
    if (!counting_trouble.empty()) throw std::runtime_error(counting_trouble);
    counting_ = true;
  }

  std::vector<Counted> stop_counting(int /*device*/) override {
    counting_ = false;
    if (counted.size() > kMostCounted) counted.resize(kMostCounted);
    return std::exchange(counted, {});
  }

 private:
  Listener* listener_ = nullptr;
  LaunchId last_launch_ = 0;
  bool counting_ = false;
  std::vector<std::pair<LaunchId, std::string>> untraced_;
};

}  // namespace offload::test

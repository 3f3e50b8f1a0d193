#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "runtime/runtime.hpp"

namespace offload {

/// Finds each call of the C++ API a GPU, with the call's kernel loaded on it. Thread-safe.
class ElementwiseEngine : Immovable {
 public:
  ElementwiseEngine(const Options& options, std::unique_ptr<Platform> platform)
      : runtime_(options, std::move(platform)) {}

  [[nodiscard]] Runtime& runtime() { return runtime_; }

  /// `bytes` weighs the call against others in the choice of a GPU.
  void run(const std::string& source, std::size_t bytes,
           const std::function<void(GpuContext&, Module&)>& action);

 private:
  static constexpr std::size_t kMostModules = 256;

  struct Loaded {
    int device;
    std::string source;
    std::shared_ptr<Module> module;
  };

  std::shared_ptr<Module> module_for(const std::string& source, const Runtime::Lease& lease);

  Runtime runtime_;
  std::mutex mutex_;
  /// The most recently used first.
  std::list<Loaded> loaded_;
};

}  // namespace offload

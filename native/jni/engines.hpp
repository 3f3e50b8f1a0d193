#pragma once

#include <cstddef>

#include "jvm/java_kept_heap.hpp"
#include "keep/kept_store.hpp"
#include "lambda/lambda_engine.hpp"
#include "runtime/runtime.hpp"
#include "sort/sort_engine.hpp"

namespace offload::jni {

/// The process's one runtime, and the engines that share it. It is never destroyed, since daemon
/// threads may still be using it when the process exits.
class Engines : Immovable {
 public:
  Engines(const Options& options, CpuSort jdk_sort, unsigned processors, KeepModes keep);
  ~Engines() = delete;

  [[nodiscard]] Runtime& runtime() { return runtime_; }
  [[nodiscard]] SortEngine& sorts() { return sorts_; }
  [[nodiscard]] LambdaEngine& lambdas() { return lambdas_; }
  [[nodiscard]] KeptStore& kept() { return kept_; }

  /// The one GPU that holds all DeviceArrays, so that a kernel can reach any of them. The first
  /// call chooses and opens it. Throws DeviceError if it is out of use.
  Runtime::Lease lease_home(std::size_t bytes);

 private:
  Runtime runtime_;
  SortEngine sorts_;
  LambdaEngine lambdas_;
  jvm::JavaKeptHeap kept_heap_;
  KeptStore kept_;
};

/// Called once, before Java makes any call that needs `engines`.
void start_engines(const Options& options, CpuSort jdk_sort, unsigned processors, KeepModes keep);
Engines& engines();

}  // namespace offload::jni

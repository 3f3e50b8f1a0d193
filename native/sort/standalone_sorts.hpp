#pragma once

#include <memory>
#include <utility>

#include "runtime/runtime.hpp"
#include "sort/sort_engine.hpp"

namespace offload {

/// A SortEngine with a runtime to itself, as the C++ API and the command have.
class StandaloneSorts : Immovable {
 public:
  StandaloneSorts(const Options& options, CpuSort cpu_sort, std::unique_ptr<Platform> platform)
      : runtime_(options, std::move(platform)), engine_(runtime_, cpu_sort) {}
  ~StandaloneSorts() { runtime_.background().stop(); }

  [[nodiscard]] Runtime& runtime() { return runtime_; }
  [[nodiscard]] SortEngine& engine() { return engine_; }

 private:
  Runtime runtime_;
  SortEngine engine_;
};

}  // namespace offload

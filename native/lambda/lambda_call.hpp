#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "generated/launch_block.hpp"
#include "lambda/heap_image.hpp"
#include "offload/decision.hpp"

namespace offload {

/// One call of a compiled pipeline.
struct LambdaCall {
  std::int64_t first;
  std::size_t count;
  /// Its count is 0 if there is none.
  java::Totals identity;
  HeapImage& image;
  HeapAccess& heap;
  /// Makes toArray's result. Throws std::bad_alloc.
  std::function<HostArray&(std::size_t length)> make_array;
};

struct LambdaOutcome {
  struct Trapped {
    std::size_t trap;
    std::size_t arena_wanted;
  };

  /// Unless it is on_gpu(), the JVM can run the call from its start.
  Decision decision;
  java::Totals totals{};
  std::optional<Trapped> trapped{};
};

}  // namespace offload

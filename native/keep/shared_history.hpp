#pragma once

#include <mutex>

#include "device/immovable.hpp"
#include "plan/keep_plan.hpp"

namespace offload {

/// A site's KeepHistory, which a Deferral that the site has opened may outlive.
class SharedKeepHistory : Immovable {
 public:
  template <class Use>
  auto with(const Use& use) {
    const std::scoped_lock lock(mutex_);
    return use(history_);
  }

 private:
  std::mutex mutex_;
  KeepHistory history_;
};

}  // namespace offload

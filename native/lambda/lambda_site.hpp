#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "compiler/compilation.hpp"
#include "keep/call_keeping.hpp"
#include "lambda/caller.hpp"
#include "lambda/lambda_engine.hpp"
#include "plan/lambda_plan.hpp"

namespace offload {

/// A site's code, compiled for the classes that some call brought along.
struct Variant : Immovable {
  /// Translates the call. Throws compiler::Refusal, compiler::Unsupported, or as a HeapWalk does.
  Variant(const compiler::Pipeline& pipeline, compiler::ColdCode cold, Caller& caller,
          const WalkScope& scope);

  /// Whether a class has changed, or been initialised, so that it would now compile differently.
  [[nodiscard]] bool is_stale() const;

  /// Positive, once the site knows it.
  int number = 0;
  std::atomic<std::int64_t> walks = 0;
  const std::unique_ptr<ClassSet> classes;
  compiler::Compilation compilation;
  const LambdaEngine::Kernel kernel;
  /// Only for use inside LambdaSite::with_history.
  KernelHistory history;
};

/// A variant, and what a call that it fitted came to if nothing had stayed on the card.
struct Fit {
  std::shared_ptr<Variant> variant;
  CallSizes sizes{};
  /// Without any translation.
  Nanos walk_time{};
  Staying staying{};

  [[nodiscard]] Demand demand() const;
};

/// The same, with that call's objects.
struct Match : Fit {
  std::unique_ptr<HeapWalk> walk;
  /// By this very walk. `walk_time` is what a usual one would take.
  Nanos time_taken{};
};

/// One place where a program runs lambdas. Thread-safe.
class LambdaSite : Immovable {
 public:
  /// Translates the call if no variant fits, and throws as that does.
  Match match(const compiler::Pipeline& pipeline, Caller& caller, const WalkScope& scope,
              bool is_shard, CallKeeping* keeping = nullptr);
  /// The same, but it translates nothing, and so runs none of the program's code.
  std::optional<Match> match_known(const compiler::Pipeline& pipeline, const WalkScope& scope,
                                   bool is_shard, CallKeeping* keeping);
  /// An element has reached code that the variant leaves out. The next one will have it.
  void extend(const Variant& variant, const compiler::Trap& unreached);

  /// The last whole call that the variant with this number fitted, or that any did. Its variant is
  /// null if there is none.
  Fit last_fit(std::optional<int> number = {});

  /// Only one thread at a time looks at the site's running calls.
  std::unique_lock<std::mutex> try_to_look() { return {looking_mutex_, std::try_to_lock}; }

  [[nodiscard]] const std::shared_ptr<SharedKeepHistory>& keep_history() const {
    return keep_history_;
  }

  /// Calls `use` with the site's history, under the lock that guards its variants' too.
  template <class Use>
  auto with_history(const Use& use) {
    const std::scoped_lock lock(history_mutex_);
    return use(history_);
  }

 private:
  std::shared_ptr<Variant> new_variant(const compiler::Pipeline& pipeline, Caller& caller,
                                       const WalkScope& scope);
  /// Returns whether it has had to forget another.
  bool remember(const Fit& fit);
  void forget(const Variant& variant);

  std::mutex mutex_;
  /// The last used comes first.
  std::vector<Fit> variants_;
  int last_number_ = 0;
  compiler::ColdCode cold_;

  std::mutex looking_mutex_;
  std::mutex history_mutex_;
  SiteHistory history_;
  const std::shared_ptr<SharedKeepHistory> keep_history_ = std::make_shared<SharedKeepHistory>();
};

}  // namespace offload

#pragma once

#include <functional>
#include <optional>

#include "lambda/lambda_site.hpp"
#include "lambda/request.hpp"

namespace offload {

/// The stages that a whole call and a shard have in common. For the calling thread.
struct LambdaCall {
  LambdaEngine& engine;
  LambdaSite& site;
  Caller& caller;
  const LambdaRequest& request;
  const OfferTerms terms;
  /// Null if nothing may stay on the card; and unless its results might.
  KeptStore* store = nullptr;
  Deferral* deferral = nullptr;
  const Clock::time_point start = caller.heap().now();

  [[nodiscard]] Nanos spent() const { return caller.heap().now() - start + terms.copying_source; }

  /// Turns a refusal of the call's code or objects into its outcome, and into a back-off.
  LambdaOutcome unless_refused(const std::function<LambdaOutcome()>& action) const;

  /// Finds the objects, and translates the call if need be. Throws as LambdaSite::match does.
  [[nodiscard]] Match gather(Nanos allowed_time, bool is_shard = false,
                             CallKeeping* keeping = nullptr) const;
  /// The same for a whole call, without translating.
  [[nodiscard]] std::optional<Match> gather_known(Nanos allowed_time, CallKeeping* keeping) const;

  [[nodiscard]] LambdaFacts facts_of(const Fit& fit) const;

  /// Starts to compile and to open the GPU, in the background, if the kernel promises to repay
  /// that. `cpu` is the JVM's time for the call that fitted. Returns whether it does.
  [[nodiscard]] bool prepare_if_it_repays(const Fit& fit, const Demand& demand, Nanos cpu,
                                          const RunningTimes& running = {}) const;

  /// For a call that has long arrays of references, and may get the GPU.
  void rehearse_keeping() const;

  /// Where it must run, and what it has on the card there.
  struct Placement {
    std::optional<int> device{};
    bool writes_in_place = false;
    std::function<bool()> confirm_copies{};
  };

  /// Gives nothing if a DeviceArray is busy.
  [[nodiscard]] std::optional<GpuOutcome> run(const Match& match, Decision plan,
                                              const Patience& patience, Placement placement) const;

  /// Whether a trap has shown that the call cannot go on until a class is initialised or more code
  /// is translated, and the next try will have that.
  [[nodiscard]] bool cure(const GpuOutcome& done, const Variant& variant) const;

 private:
  [[nodiscard]] WalkScope scope(Nanos allowed_time) const;
  void accept(const Match& match, bool is_shard) const;
};

LambdaOutcome outcome_of(Decision decision, int variant, Course course = Course::kJvm);

/// Whether other elements of the call may yet succeed on the GPU, after this.
bool is_local_setback(const GpuOutcome& done, const Variant& variant);

}  // namespace offload

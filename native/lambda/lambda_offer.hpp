#pragma once

#include <optional>

#include "lambda/lambda_site.hpp"
#include "lambda/request.hpp"

namespace offload {

/// Takes one call through its stages: gather its objects, plan, run the kernel and commit.
class LambdaOffer : Immovable {
 public:
  LambdaOffer(LambdaEngine& engine, LambdaSite& site, Caller& caller, const LambdaRequest& request,
              const OfferTerms& terms)
      : engine_(engine), site_(site), caller_(caller), request_(request), terms_(terms) {}

  /// Makes the call's decision, and carries it out if it is for the GPU.
  LambdaOutcome decide();
  /// Translates and compiles, and says what came of it.
  LambdaOutcome explain();
  /// Translates a call that is running on the JVM, so that its time can be reported. Gives the
  /// variant's number, or nothing if the call has been too short so far to repay a look.
  std::optional<int> look();

 private:
  template <class Action>
  LambdaOutcome unless_refused(const Action& action);
  [[nodiscard]] std::optional<Decision> standing() const;
  Match gather();
  /// Gives nothing if a class has been initialised, so that the call must be translated again.
  std::optional<LambdaOutcome> try_once(bool may_initialise);
  Decision plan(const Match& match, const LambdaFacts& facts);
  /// Gives nothing if a DeviceArray is busy.
  std::optional<GpuOutcome> run(const Match& match, Decision plan);

  LambdaEngine& engine_;
  LambdaSite& site_;
  Caller& caller_;
  const LambdaRequest& request_;
  const OfferTerms terms_;
  const Clock::time_point start_ = Clock::now();
};

/// How long the JVM has spent on a call.
struct JvmTime {
  /// From the call's outcome, or from a look at it.
  int variant;
  std::size_t count;
  Nanos time;
  bool finished;
};

/// Starts to make the GPU ready if it looks better. Returns whether there is no need to report on
/// the call again before it finishes.
bool report_jvm_time(LambdaEngine& engine, LambdaSite& site, const JvmTime& report);

}  // namespace offload

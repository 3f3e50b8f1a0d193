#include "jni/lambda_offer.hpp"

#include <new>
#include <string>

#include "jni/java_heap.hpp"
#include "jni/resident_arrays.hpp"
#include "lambda/lane_count.hpp"
#include "runtime/attempt.hpp"

namespace offload::jni {
namespace {

using compiler::Trap;

// Looking at a call that then stays on the JVM may add this fraction to the JVM's time.
constexpr double kShareForWalking = 1.0 / 200;
constexpr double kShareWhileUndecided = 1.0 / 10;
constexpr double kShareForRefusals = 1.0 / 50;
// Each costs a compilation.
constexpr int kMostInitialisations = 16;

Decision blocked_by(const Trap& obstacle) {
  const bool passes = obstacle.kind == Trap::Kind::kInitialiser;
  return {passes ? Reason::kWarmingUp : Reason::kUntranslatable,
          "no path avoids " + obstacle.message};
}

/// Returns whether the class is now initialised.
bool initialise(JNIEnv* env, compiler::Class& type, const Variant& user) {
  try {
    static_cast<const JvmClass&>(type).initialise(env);
  } catch (const PendingJavaException&) {
    // The lambda may catch the error. Elements that come to the class later get one too.
    if (!user.compilation.has_handlers()) throw;
    env->ExceptionClear();
  }
  return type.is_initialised();
}

/// What a user may want to know of a kernel that compiles.
std::string caveat(const compiler::Compilation& compilation) {
  for (const compiler::TrapId id : compilation.stops()) {
    const Trap& trap = compilation.traps()[id];
    if (trap.kind != Trap::Kind::kException)
      return "; the JVM runs any call that reaches " + trap.message;
  }
  return "";
}

}  // namespace

template <class Action>
Decision LambdaOffer::unless_refused(const Action& action) {
  Decision decision;
  try {
    return action();
  } catch (const compiler::Refusal& refusal) {
    decision = {Reason::kUntranslatable, refusal.what()};
  } catch (const compiler::Unsupported& construct) {
    decision = {Reason::kUntranslatable, std::string("no path avoids ") + construct.what()};
  } catch (const WalkTooLong&) {
    decision = {Reason::kCpuFaster,
                "the JVM would finish before the call's objects were all found"};
  } catch (const std::bad_alloc&) {
    decision = {Reason::kHostMemory};
  } catch (const DeviceError& error) {
    decision = error.decision();
  } catch (const std::system_error& error) {
    decision = for_want_of_a_thread(error);
  }
  pipeline_.set_variant(kUnseen);
  pipeline_.site().rest.begin(decision, pipeline_.count(),
                              (Clock::now() - start_) / kShareForRefusals);
  return decision;
}

Decision LambdaOffer::decide() {
  if (auto resting = pipeline_.site().rest.decision(pipeline_.count()); resting && !forced_) {
    pipeline_.set_variant(kUnseen);
    pipeline_.set_translated(resting->reason != Reason::kUntranslatable);
    return *std::move(resting);
  }
  return unless_refused([&] {
    for (int round = 0;; ++round) {
      if (auto decision = try_once(round < kMostInitialisations)) return *std::move(decision);
    }
  });
}

bool LambdaOffer::look(Nanos jvm_time) {
  unless_refused([&] {
    try {
      static_cast<void>(pipeline_.match(jvm_time));
    } catch (const WalkTooLong&) {  // NOLINT(bugprone-empty-catch): the variant stays 0.
    }
    return Decision{};
  });
  return pipeline_.variant() != 0;
}

Decision LambdaOffer::explain() {
  return unless_refused([&]() -> Decision {
    const Match match = pipeline_.match(pipeline_.expected_jvm_time());
    const compiler::Compilation& compilation = match.variant->compilation;
    const Trap* obstacle = compilation.obstacle();
    if (obstacle != nullptr && obstacle->kind != Trap::Kind::kInitialiser)
      return blocked_by(*obstacle);
    const std::optional<Decision> failure = engine_.compile_only(*match.variant->kernel);
    pipeline_.set_source(match.variant->kernel->program().source);
    if (failure && failure->reason == Reason::kUntranslatable) return *failure;
    pipeline_.set_translated(true);
    const std::string remark = lane_remark(match.variant->kernel->program());
    return {Reason::kExplained, (failure ? "translated, but not compiled (" + failure->problem + ")"
                                         : "translated and compiled") +
                                    (remark.empty() ? "" : "; " + remark) + caveat(compilation)};
  });
}

std::optional<Decision> LambdaOffer::try_once(bool may_initialise) {
  const Match match = pipeline_.match(pipeline_.expected_jvm_time());
  const bool resident = ResidentArrays::any_in(*match.walk);
  Decision plan = choose(match, resident);
  pipeline_.set_translated(plan.reason != Reason::kUntranslatable);
  may_initialise &= (forced_ || resident) && !pipeline_.holds_arrays();
  if (plan.on_gpu()) return run(match, std::move(plan), may_initialise);
  const bool passing = plan.reason == Reason::kWarmingUp || plan.reason == Reason::kMeasuring;
  pipeline_.site().rest.begin(
      plan, pipeline_.count(),
      match.walk_time / (passing ? kShareWhileUndecided : kShareForWalking));
  return plan;
}

Decision LambdaOffer::choose(const Match& match, bool resident) {
  const Variant& variant = *match.variant;
  // The JVM would have to fetch the arrays first, so such a call waits for its kernel too.
  const bool waits = forced_ || resident;
  const Trap* obstacle = variant.compilation.obstacle();
  if (obstacle != nullptr && (!waits || obstacle->kind != Trap::Kind::kInitialiser))
    return blocked_by(*obstacle);
  if (forced_) return {*forced_};
  if (auto resting = LambdaEngine::resting(*variant.kernel, pipeline_.count()))
    return *std::move(resting);
  if (resident) return {Reason::kFaster};
  return engine_.plan(
      variant.kernel,
      CallSizes::of(variant.kernel->program(), match.walk->image(), pipeline_.count()),
      match.walk_time);
}

std::optional<Decision> LambdaOffer::run(const Match& match, Decision plan, bool may_initialise) {
  LambdaKernel& kernel = *match.variant->kernel;
  jobject busy = nullptr;
  const LambdaOutcome outcome = [&]() -> LambdaOutcome {
    ResidentArrays resident(env_);
    if (!resident.acquire(*match.walk)) {
      busy = resident.busy();
      return {{Reason::kDeviceMemory,
               "a DeviceArray of the call is not on the GPU, or the JVM is sorting it"}};
    }
    JavaHeap heap(env_, *match.walk);
    LambdaOutcome done = engine_.run(kernel, std::move(plan), pipeline_.call(*match.walk, heap),
                                     match.walk_time, resident.device());
    if (done.decision.on_gpu()) resident.note_written();
    return done;
  }();
  if (busy != nullptr) {
    pipeline_.set_busy(busy);
    return Decision{Reason::kWarmingUp};
  }
  if (outcome.decision.on_gpu()) {
    pipeline_.set_result(kernel.program().pipeline.terminal(), outcome.totals);
    return outcome.decision;
  }

  Decision decision = outcome.decision;
  if (outcome.trapped) {
    const Trap& trap = match.variant->compilation.traps().at(outcome.trapped->trap);
    // An element has got this far, so the JVM would initialise the class too.
    if (trap.awaited != nullptr && may_initialise &&
        initialise(env_, *trap.awaited, *match.variant)) {
      return std::nullopt;
    }
    decision.problem = "the kernel met " + trap.message;
  }
  const Nanos lost =
      outcome.trapped ? match.walk_time + Millis(decision.phases.total_ms()) : match.walk_time;
  LambdaEngine::note_setback(kernel, decision, pipeline_.count(), lost);
  pipeline_.set_translated(decision.reason != Reason::kUntranslatable);
  return decision;
}

}  // namespace offload::jni

#include "lambda/lambda_call.hpp"

#include <new>
#include <string>

#include "lambda/resident_holds.hpp"
#include "runtime/attempt.hpp"

namespace offload {
namespace {

using compiler::Trap;

std::optional<Decision> obstacle_of(const compiler::Compilation& compilation) {
  const Trap* obstacle = compilation.obstacle();
  if (obstacle == nullptr) return std::nullopt;
  const bool passes = obstacle->kind == Trap::Kind::kInitialiser;
  return Decision{passes ? Reason::kWarmingUp : Reason::kUntranslatable,
                  "no path avoids " + obstacle->message};
}

}  // namespace

LambdaOutcome outcome_of(Decision decision, int variant, Course course) {
  const bool translated = decision.reason != Reason::kUntranslatable;
  return {std::move(decision), variant, translated, course};
}

bool is_local_setback(const GpuOutcome& done, const Variant& variant) {
  if (!done.trap) {
    return done.cancelled == Cancellation::kLongLaunch ||
           done.decision.reason == Reason::kDeviceFault;
  }
  // An exception that nothing catches ends the whole call.
  return variant.compilation.traps().at(*done.trap).kind != Trap::Kind::kException ||
         variant.compilation.has_handlers();
}

LambdaOutcome LambdaCall::unless_refused(const std::function<LambdaOutcome()>& action) const {
  Decision decision;
  try {
    return action();
  } catch (const compiler::Refusal& refusal) {
    decision = {Reason::kUntranslatable, refusal.what()};
  } catch (const compiler::Unsupported& construct) {
    decision = {Reason::kUntranslatable, std::string("no path avoids ") + construct.what()};
  } catch (const ColdWalkTooLong&) {
    site.with_history(
        [&](SiteHistory& history) { record_cold_walk(history, request.count, spent()); });
    return {{Reason::kWarmingUp}};
  } catch (const WalkTooLong&) {
    decision = {Reason::kCpuFaster,
                "the JVM would finish before the call's objects were all found"};
    if (caller.is_recalled()) {
      site.with_history([&](SiteHistory& history) {
        history.outran_look = true;
        record_change(history, spent());
      });
      return {.decision = {Reason::kWarmingUp}, .course = Course::kShared};
    }
  } catch (const std::bad_alloc&) {
    decision = {Reason::kHostMemory};
  } catch (const DeviceError& error) {
    decision = error.decision();
  } catch (const std::system_error& error) {
    decision = for_want_of_a_thread(error);
  }

  site.with_history(
      [&](SiteHistory& history) { record_refusal(history, decision, request.count, spent()); });
  return {std::move(decision)};
}

WalkScope LambdaCall::scope(Nanos allowed_time) const {
  return {caller.heap(),
          request.first,
          request.count,
          allowed_time,
          engine.runtime().host_memory(),
          [this]() -> CopyPool& { return engine.runtime().copy_pool(); },
          engine.runtime().copy_threads(),
          terms.copying_source};
}

Match LambdaCall::gather(Nanos allowed_time, bool is_shard, CallKeeping* keeping) const {
  Match match = site.match(request.pipeline, caller, scope(allowed_time), is_shard, keeping);
  accept(match, is_shard);
  return match;
}

std::optional<Match> LambdaCall::gather_known(Nanos allowed_time, CallKeeping* keeping) const {
  std::optional<Match> match =
      site.match_known(request.pipeline, scope(allowed_time), false, keeping);
  if (match) accept(*match, false);
  return match;
}

void LambdaCall::accept(const Match& match, bool is_shard) const {
  if (request.on_one_thread && request.count > 1 && !match.walk->elements_are_independent()) {
    throw compiler::Refusal(
        "the stream's pool runs it on one thread, and on a GPU its elements might race; give the "
        "pool more threads, or let element i write only index i of arrays");
  }
  if (is_shard) return;
  site.keep_history()->with([&](KeepHistory& history) { record_losses(history, match.staying); });
  site.with_history([&](SiteHistory& history) {
    record_jvm_total(history, nullptr, terms.jvm_total);
    record_fit(history, match.variant->history, match.variant->number, terms.expected_jvm_time);
  });
}

LambdaFacts LambdaCall::facts_of(const Fit& fit) const {
  LambdaKernel& kernel = *fit.variant->kernel;
  const double size = static_cast<double>(fit.sizes.count) / static_cast<double>(request.count);
  LambdaFacts facts{.demand = fit.demand(),
                    .host = engine.host(),
                    .expected_jvm_time = terms.expected_jvm_time * size,
                    .forced = terms.forced,
                    .uses_device_arrays = fit.sizes.residents > 0,
                    .obstacle = obstacle_of(fit.variant->compilation),
                    .divisible = request.is_divisible() && !terms.is_all_or_nothing,
                    .counts = kernel.program().counts};
  facts.shareable = facts.divisible && request.is_shareable() && !facts.uses_device_arrays;
  if (!facts.waits()) facts.refusal = engine.refusal(kernel, request.count);
  return facts;
}

bool LambdaCall::prepare_if_it_repays(const Fit& fit, const Demand& demand, Nanos cpu,
                                      const RunningTimes& running) const {
  const bool gpu_is_open = engine.runtime().context() != nullptr;
  const bool repays = site.with_history([&](const SiteHistory& /*history*/) {
    KernelHistory& kernel = fit.variant->history;
    const Nanos promised =
        promised_saving(kernel, demand, engine.host(), cpu, running, gpu_is_open);
    const Nanos by_all = engine.revise_promise(std::exchange(kernel.promised, promised), promised);
    const std::chrono::duration<double> compilation(fit.variant->kernel->program().compile_seconds);
    return repays_preparing(promised, by_all, compilation, gpu_is_open);
  });
  CallSizes sizes = fit.sizes;
  // A deferral writes back what several calls have written, as with two grids that are swapped.
  if (demand.bytes_down < sizes.written_bytes)
    sizes.written_bytes = std::min(2 * sizes.written_bytes, sizes.image_bytes) / 8 * 9;
  if (!repays) return false;
  engine.prepare_soon(fit.variant->kernel, sizes);
  if (sizes.is_surveyed) rehearse_keeping();
  return true;
}

void LambdaCall::rehearse_keeping() const {
  if (store != nullptr) store->heap().rehearse(store->obstacle(KeptStore::Kind::kGraph) == nullptr);
}

std::optional<GpuOutcome> LambdaCall::run(const Match& match, Decision plan,
                                          const Patience& patience, Placement placement) const {
  ResidentHolds holds(caller);
  if (!holds.acquire(*match.walk)) {
    if (holds.met_busy_array()) return std::nullopt;
    return GpuOutcome{{Reason::kDeviceMemory,
                       "a DeviceArray of the call is not on the GPU, or the JVM is sorting it"}};
  }
  const std::unique_ptr<HeapAccess> heap = caller.access(*match.walk);
  GatheredCall gathered{request, match.sizes, *match.walk, *heap, caller, patience};
  gathered.writes_in_place = placement.writes_in_place;
  gathered.confirm_copies = std::move(placement.confirm_copies);
  GpuOutcome done = engine.run(*match.variant->kernel, std::move(plan), std::move(gathered),
                               holds.device() ? holds.device() : placement.device);
  if (done.decision.on_gpu()) holds.note_written();
  if (done.trap) {
    const Trap& trap = match.variant->compilation.traps().at(*done.trap);
    done.decision.problem = "the kernel met " + trap.message;
    if (trap.kind == Trap::Kind::kUnreached) {
      site.extend(*match.variant, trap);
    } else if (match.variant->kernel->program().traps_by_chance.contains(*done.trap) &&
               trap.kind != Trap::Kind::kInitialiser) {
      // The JVM draws other numbers, so each such trap makes whatever leads to it rarer than it
      // should be.
      LambdaEngine::give_up(*match.variant->kernel, {Reason::kTrap, done.decision.problem});
    }
  }
  return done;
}

bool LambdaCall::cure(const GpuOutcome& done, const Variant& variant) const {
  if (!done.trap) return false;
  if (variant.compilation.traps().at(*done.trap).kind == Trap::Kind::kUnreached) return true;
  if (terms.holds_arrays) return false;
  // An element has got this far, so the JVM would initialise the class too.
  compiler::Class* awaited = variant.compilation.traps().at(*done.trap).awaited;
  if (awaited == nullptr) return false;
  // The lambda may catch the error. Elements that come to the class later get one too.
  variant.classes->initialise(*awaited, variant.compilation.has_handlers());
  return awaited->is_initialised();
}

}  // namespace offload

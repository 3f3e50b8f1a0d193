#include "lambda/lambda_site.hpp"

#include <algorithm>
#include <functional>

#include "device/large_stack.hpp"
#include "lambda/lane_count.hpp"
#include "plan/tuning.hpp"

namespace offload {
namespace {

constexpr std::size_t kMostVariants = 32;
// Each round follows at least one more reference from the roots, or finds one more class.
constexpr int kMostRounds = 64;
// The compiler recurses once for each nested call, of which there are at most kDeepestCall.
constexpr std::size_t kTranslatorStackBytes = 8 * kMiB;

WalkMap map_of(compiler::Compilation& compilation, std::size_t input_bytes) {
  return {compilation.graph(), compilation.source_root(), compilation.function_roots(),
          input_bytes};
}

/// A translation takes several walks, so one is likely to meet the end of a call that is not much
/// longer. The second try has all of the next call.
template <class Walk>
auto once_more_if_cut_off(const Walk& walk, const std::function<void()>& between = [] {}) {
  for (bool is_first = true;; between()) {
    try {
      return walk();
    } catch (const ColdWalkCutOff&) {
      continue;  // It says nothing of the next.
    } catch (const WalkCutOff&) {
      if (!std::exchange(is_first, false)) throw;
    }
  }
}

LambdaEngine::Kernel translate(compiler::Compilation& compilation, ClassSet& classes,
                               const WalkScope& scope) {
  const auto update = [&] { run_with_stack(kTranslatorStackBytes, [&] { compilation.update(); }); };
  const auto fits = [&] { return HeapWalk(map_of(compilation, 0), scope, &classes).fits(); };
  // A walk that is cut off may have added to the graph.
  for (int round = 0; !once_more_if_cut_off(fits, update); ++round) {
    if (round == kMostRounds) {
      throw compiler::Refusal("the code's objects are nested over " + std::to_string(kMostRounds) +
                              " deep");
    }
    update();
  }
  LambdaEngine::Kernel kernel;
  run_with_stack(kTranslatorStackBytes,
                 [&] { kernel = std::make_shared<LambdaKernel>(compilation.finish()); });
  classes.let_go();
  return kernel;
}

/// Leaves out more cold code while there is too much, and lets in what no path avoids.
std::shared_ptr<Variant> translate_what_fits(const compiler::Pipeline& pipeline,
                                             compiler::ColdCode& cold, Caller& caller,
                                             const WalkScope& scope) {
  for (int cures = 0;;) {
    try {
      auto variant = std::make_shared<Variant>(pipeline, cold, caller, scope);
      const compiler::Trap* obstacle = variant->compilation.obstacle();
      if (obstacle == nullptr || obstacle->kind != compiler::Trap::Kind::kUnreached ||
          cures++ == tuning::kMostCures)
        return variant;
      cold.reached.insert(obstacle->calls.begin(), obstacle->calls.end());
    } catch (const compiler::TooMuchCode&) {
      if (!cold.tighten()) throw;
    }
  }
}

/// Its sizes are set only if its walk fits.
Match try_variant(const std::shared_ptr<Variant>& variant, WalkScope scope, CallKeeping* keeping) {
  scope.shelf = keeping;
  const compiler::Program& program = variant->kernel->program();
  const auto start = scope.heap.now();
  // Not an initialiser list: if the walk threw, GCC 12 would destroy the base twice.
  Match match;
  match.variant = variant;
  match.walk = std::make_unique<HeapWalk>(map_of(variant->compilation, program.input_bytes), scope);
  match.walk_time = match.time_taken = scope.heap.now() - start + scope.time_before;
  if (variant->walks++ < tuning::kColdWalks)
    match.walk_time -= std::max(match.walk->slowness(), Nanos());
  if (!match.walk->fits()) return match;
  const HeapImage& image = match.walk->image();
  match.sizes = CallSizes::of(program, image, scope.count).with_kept(image);
  return match;
}

void review(Match& match, CallKeeping* keeping) {
  if (keeping == nullptr) return;
  const auto start = Clock::now();
  match.staying = keeping->review(*match.walk, match.variant->kernel->program(), match.walk_time);
  const Nanos taken = Clock::now() - start;
  match.time_taken += taken;
  match.walk_time +=
      std::min(taken, tuning::kTimePerReviewedByte * static_cast<double>(match.sizes.sent_bytes));
  match.walk_time += keeping->spared_walk();
}

}  // namespace

Variant::Variant(const compiler::Pipeline& pipeline, compiler::ColdCode cold, Caller& caller,
                 const WalkScope& scope)
    : classes(caller.new_class_set()),
      compilation(pipeline, std::move(cold)),
      kernel(translate(compilation, *classes, scope)) {}

bool Variant::is_stale() const {
  return classes->have_changed() ||
         std::ranges::any_of(compilation.stops(), [&](compiler::TrapId id) {
           compiler::Class* awaited = compilation.traps()[id].awaited;
           return awaited != nullptr && awaited->is_initialised();
         });
}

Demand Fit::demand() const {
  const LambdaKernel& kernel = *variant->kernel;
  const ResultRoom room = kernel.result_room();
  const compiler::Program& program = kernel.program();
  const std::size_t outputs = program.pipeline.is_in_stretches()
                                  ? divide_up(sizes.count, room.stretch(sizes.count))
                                  : sizes.count;
  const std::size_t output_bytes = kernel.terminal().output_bytes(outputs);
  // A kernel that has not run is taken at its best case.
  const std::size_t made_bytes =
      program.makes_results ? room.expected_bytes(room.is_measured() ? sizes.count : outputs) : 0;
  const std::size_t decoded_bytes =
      made_bytes + (program.pipeline.element() == compiler::Type::kReference ? output_bytes : 0);
  return {.count = sizes.count,
          .bytes_up = sizes.sent_bytes,
          .bytes_down = sizes.written_bytes + output_bytes + made_bytes,
          .walk = walk_time,
          .arrays_up = sizes.sent_arrays,
          .arrays_down = sizes.written_arrays + decoded_bytes / tuning::kResultBytesPerArray,
          .lanes = useful_lanes(program, sizes.iterations),
          .seems_to_trap = program.seems_to_trap,
          .is_surveyed = sizes.is_surveyed};
}

std::optional<Match> LambdaSite::match_known(const compiler::Pipeline& pipeline,
                                             const WalkScope& scope, bool is_shard,
                                             CallKeeping* keeping) {
  // No lock is held while the JVM loads a class, since its loader may run this very site.
  std::unique_lock lock(mutex_);
  const std::vector<Fit> known = variants_;
  lock.unlock();
  for (const Fit& fit : known) {
    if (fit.variant->kernel->program().pipeline != pipeline) continue;
    if (fit.variant->is_stale()) {
      forget(*fit.variant);
    } else if (Match match = try_variant(fit.variant, scope, keeping); match.walk->fits()) {
      if (is_shard) return match;
      // With the call's workers on all cores, a walk is slower than in a call that the GPU has
      // alone.
      if (match.walk->is_beside_its_call() && match.sizes.image_bytes == fit.sizes.image_bytes)
        match.walk_time = std::min(match.walk_time, fit.walk_time);
      if (match.sizes.is_surveyed && match.sizes.sent_arrays == fit.sizes.sent_arrays)
        match.walk_time = std::min(match.walk_time, fit.walk_time * tuning::kMostWalkGrowth);
      review(match, keeping);
      remember(match);
      return match;
    }
  }
  return std::nullopt;
}

Match LambdaSite::match(const compiler::Pipeline& pipeline, Caller& caller, const WalkScope& scope,
                        bool is_shard, CallKeeping* keeping) {
  if (std::optional<Match> known = match_known(pipeline, scope, is_shard, keeping))
    return *std::move(known);
  const auto start = scope.heap.now();
  const auto translate_and_try = [&](bool from_sample) {
    WalkScope learning = scope;
    learning.learns_from_sample = from_sample;
    const std::shared_ptr<Variant> variant = new_variant(pipeline, caller, learning);
    return once_more_if_cut_off([&] { return try_variant(variant, scope, keeping); });
  };
  // Where some variant has failed, the rare objects are what matters.
  const bool tries_sample = last_fit().variant == nullptr;
  Match match = translate_and_try(tries_sample);
  if (tries_sample && !match.walk->fits()) {
    match.walk.reset();
    match = translate_and_try(false);
  }
  if (!match.walk->fits() || match.variant->classes->have_changed()) {
    throw compiler::Refusal("the code or its objects changed while they were being read");
  }

  review(match, keeping);
  if (remember(match)) {
    with_history([&](SiteHistory& site) { record_change(site, scope.heap.now() - start); });
  }
  return match;
}

std::shared_ptr<Variant> LambdaSite::new_variant(const compiler::Pipeline& pipeline, Caller& caller,
                                                 const WalkScope& scope) {
  std::unique_lock lock(mutex_);
  compiler::ColdCode cold = cold_;
  lock.unlock();
  std::shared_ptr<Variant> variant = translate_what_fits(pipeline, cold, caller, scope);
  const auto compile_time = [](const Variant& one) {
    return std::chrono::duration<double>(one.kernel->program().compile_seconds);
  };
  if (compiler::ColdCode lean = cold;
      compile_time(*variant) > tuning::kWorthLeavingCodeOut && lean.tighten_in_jdk()) {
    const std::shared_ptr<Variant> smaller = translate_what_fits(pipeline, lean, caller, scope);
    if (2 * compile_time(*smaller) < compile_time(*variant)) {
      variant = smaller;
      cold = std::move(lean);
    }
  }
  lock.lock();
  cold.reached.merge(cold_.reached);
  cold_ = std::move(cold);
  return variant;
}

void LambdaSite::extend(const Variant& variant, const compiler::Trap& unreached) {
  forget(variant);
  const std::scoped_lock lock(mutex_);
  cold_.reached.insert(unreached.calls.begin(), unreached.calls.end());
}

bool LambdaSite::remember(const Fit& fit) {
  const std::scoped_lock lock(mutex_);
  if (fit.variant->number == 0) fit.variant->number = ++last_number_;
  std::erase_if(variants_, [&](const Fit& other) { return other.variant == fit.variant; });
  variants_.insert(variants_.begin(), fit);
  const bool is_full = variants_.size() > kMostVariants;
  if (is_full) variants_.pop_back();
  return is_full;
}

void LambdaSite::forget(const Variant& variant) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(variants_, [&](const Fit& fit) { return fit.variant.get() == &variant; });
}

Fit LambdaSite::last_fit(std::optional<int> number) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(
      variants_, [&](const Fit& fit) { return !number || fit.variant->number == *number; });
  return found == variants_.end() ? Fit{} : *found;
}

}  // namespace offload

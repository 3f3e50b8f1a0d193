#include "jni/lambda_site.hpp"

#include <algorithm>

#include "device/large_stack.hpp"

namespace offload::jni {
namespace {

constexpr std::size_t kMostVariants = 32;
// Each round follows at least one more reference from the roots, or finds one more class.
constexpr int kMostRounds = 64;
// The compiler recurses once for each nested call, of which there are at most kDeepestCall.
constexpr std::size_t kTranslatorStackBytes = 4 * kMiB;

Match try_variant(JNIEnv* env, std::shared_ptr<Variant> variant, const Roots& roots) {
  const auto start = Clock::now();
  auto walk = std::make_unique<HeapWalk>(env, variant->compilation, nullptr, roots,
                                         variant->kernel->program().input_bytes);
  return {std::move(variant), std::move(walk), Clock::now() - start};
}

std::shared_ptr<Variant> translate(JNIEnv* env, const compiler::Pipeline& pipeline,
                                   const Roots& roots) {
  auto variant = std::make_shared<Variant>(pipeline);
  compiler::Compilation& compilation = variant->compilation;
  for (int round = 0; !HeapWalk(env, compilation, &variant->classes, roots, 0).fits(); ++round) {
    if (round == kMostRounds) {
      throw compiler::Refusal("the code's objects are nested over " + std::to_string(kMostRounds) +
                              " deep");
    }
    run_with_stack(kTranslatorStackBytes, [&] { compilation.update(); });
  }
  run_with_stack(kTranslatorStackBytes,
                 [&] { variant->kernel = std::make_shared<LambdaKernel>(compilation.finish()); });
  variant->classes.let_go();
  return variant;
}

}  // namespace

bool Variant::is_stale(JNIEnv* env) const {
  return classes.have_changed(env) ||
         std::ranges::any_of(compilation.stops(), [&](compiler::TrapId id) {
           compiler::Class* awaited = compilation.traps()[id].awaited;
           return awaited != nullptr && awaited->is_initialised();
         });
}

Match LambdaSite::match(JNIEnv* env, const compiler::Pipeline& pipeline, const Roots& roots) {
  // No lock is held while the JVM loads a class, since its loader may run this very site.
  std::unique_lock lock(mutex_);
  const std::vector<Seen> known = variants_;
  lock.unlock();
  for (const Seen& seen : known) {
    if (seen.variant->kernel->program().pipeline != pipeline) continue;
    if (seen.variant->is_stale(env)) {
      forget(*seen.variant);
    } else if (Match match = try_variant(env, seen.variant, roots); match.walk->fits()) {
      remember(match, roots.count);
      return match;
    }
  }
  Match match = try_variant(env, translate(env, pipeline, roots), roots);
  if (!match.walk->fits() || match.variant->classes.have_changed(env)) {
    throw compiler::Refusal("the code or its objects changed while they were being read");
  }
  remember(match, roots.count);
  return match;
}

void LambdaSite::remember(const Match& match, std::size_t count) {
  Seen seen{match.variant,
            CallSizes::of(match.variant->kernel->program(), match.walk->image(), count),
            match.walk_time};
  const std::scoped_lock lock(mutex_);
  if (seen.variant->number == 0) seen.variant->number = ++last_number_;
  std::erase_if(variants_, [&](const Seen& other) { return other.variant == seen.variant; });
  variants_.insert(variants_.begin(), std::move(seen));
  if (variants_.size() > kMostVariants) variants_.pop_back();
}

void LambdaSite::forget(const Variant& variant) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(variants_, [&](const Seen& seen) { return seen.variant.get() == &variant; });
}

LambdaSite::Seen LambdaSite::last_seen(int number) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(
      variants_, [&](const Seen& seen) { return seen.variant->number == number; });
  return found == variants_.end() ? Seen{} : *found;
}

}  // namespace offload::jni

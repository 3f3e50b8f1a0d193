#include "plan/lambda_model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "plan/tuning.hpp"

namespace offload {
namespace {

int size_class(std::size_t count) { return static_cast<int>(std::bit_width(count)); }

/// How slow a short transfer has been says nothing of a long one, nor the reverse.
bool are_alike(Nanos sampled, Nanos transfer) {
  return sampled == Nanos() ||
         std::max(sampled / transfer, transfer / sampled) < tuning::kUnlikeTransfers;
}

}  // namespace

Nanos whole_kernel_time(const Phases& phases, std::size_t launches) {
  const Nanos shown = Millis(phases.sort_ms);
  // A shorter time is mostly noise, which must not be multiplied.
  const Nanos each = std::max<Nanos>(shown, tuning::kLaunchAndWait / 2);
  return shown +
         std::min<Nanos>(each * static_cast<double>(launches - 1), Millis(phases.upload_ms));
}

Nanos LambdaModel::transfer_time(const Demand& demand, const Host& host) {
  const double bytes = static_cast<double>(demand.bytes_up) +
                       tuning::kDownloadSlowness * static_cast<double>(demand.bytes_down);
  const double threads = std::min(host.cpu_threads, host.most_copy_threads);
  return tuning::kLaunchAndWait +
         Nanos(bytes / std::min(tuning::kLinkRate, tuning::kCopyRatePerThread * threads)) +
         tuning::kTimePerArray * static_cast<double>(demand.arrays_up + demand.arrays_down) /
             threads;
}

const LambdaModel::History& LambdaModel::history(std::size_t count) const {
  static const History none;
  const auto found = histories_.find(size_class(count));
  return found == histories_.end() ? none : found->second;
}

std::optional<Nanos> LambdaModel::cpu_time(std::size_t count) const {
  std::optional<Nanos> time;
  int nearest = 0;
  for (const auto& [size, known] : histories_) {
    const int distance = std::abs(size - size_class(count));
    if (known.cpu.size() == 0 || (time && distance > nearest)) continue;
    time = Nanos(known.cpu.best() * static_cast<double>(count));
    nearest = distance;
  }
  return time;
}

std::optional<Nanos> LambdaModel::kernel_time(std::size_t count) const {
  const Samples& known = history(count).whole_kernel;
  if (known.size() == 0) return std::nullopt;
  return Nanos(known.best() * static_cast<double>(count));
}

std::optional<Nanos> LambdaModel::warm_kernel_time(std::size_t count) const {
  const std::optional<Nanos> time = kernel_time(count);
  if (!time || *time >= tuning::kColdLaunch) return time;
  const History& known = history(count);
  if (known.whole_kernel.size() < 3) return std::nullopt;
  return std::min(*time, Nanos(known.least_whole_kernel * static_cast<double>(count)));
}

Nanos LambdaModel::best_case(const Demand& demand, const Host& host, Nanos cpu) {
  const double threads = static_cast<double>(demand.count) * static_cast<double>(demand.lanes);
  return demand.walk + transfer_time(demand, host) * host.link_slowness +
         cpu * host.cpu_threads * tuning::kLeastThreadSlowness / threads;
}

Nanos LambdaModel::gpu_time(const Demand& demand, const Host& host, Nanos cpu) const {
  const History& known = history(demand.count);
  if (known.kernel.size() == 0) return best_case(demand, host, cpu);
  const Nanos transfer = transfer_time(demand, host);
  const bool is_timed =
      known.link_slowness.size() > 0 && are_alike(known.sampled_transfer, transfer);
  return demand.walk + transfer * (is_timed ? known.link_slowness.best() : host.link_slowness) +
         Nanos(known.kernel.best() * static_cast<double>(demand.count));
}

Verdict LambdaModel::choose(const Demand& demand, const Host& host, Nanos expected) const {
  const History& known = history(demand.count);
  const std::optional<Nanos> measured = cpu_time(demand.count);
  const Nanos cpu = measured.value_or(expected);
  if (!std::isfinite(cpu.count())) return {Reason::kWarmingUp, {}, {}};
  const Nanos gpu = gpu_time(demand, host, cpu);
  const bool gpu_timed = known.kernel.size() > 0;
  const bool wins =
      gpu * (gpu_timed ? tuning::kMarginOverMeasured : tuning::kMarginOverBestCase) < cpu;
  // The site's slowest calls set what is expected, so that can only rule the GPU out.
  if (!measured) return {wins ? Reason::kWarmingUp : Reason::kCpuFaster, cpu, gpu};
  const Nanos at_best = best_case(demand, host, cpu);
  if (wins) {
    // A whole call on the GPU is then the cheaper way to find out whether the case is close.
    const Nanos least = known.is_projected ? std::min(gpu, at_best) : gpu;
    const bool doubtful = !known.cpu_is_warm && least * tuning::kColdSlowness > cpu;
    const bool due = known.gpu_alone > (known.cpu_is_warm ? tuning::kLambdaRetryFactor : 1) * cpu;
    return {doubtful || due ? Reason::kMeasuring : Reason::kFaster, cpu, gpu};
  }
  if (known.cpu_is_inferred) return {Reason::kMeasuring, cpu, gpu};
  // The kernel's time may be an accident, or of other work.
  const bool could_win = at_best * tuning::kMarginOverBestCase < cpu;
  const bool has_doubled = known.is_projected && 2 * known.cpu_alone > known.cpu_in_all;
  const bool due = could_win && (has_doubled || known.cpu_alone > tuning::kLambdaRetryFactor * gpu);
  return {due ? Reason::kFaster : Reason::kCpuFaster, cpu, gpu};
}

void LambdaModel::record_cpu_time(std::size_t count, Nanos time) {
  History& known = histories_[size_class(count)];
  const double each = time.count() / static_cast<double>(count);
  if (std::exchange(known.cpu_is_inferred, false)) known.cpu.restart_from(each);
  known.cpu_is_warm = time >= tuning::kOutlastsWarmUp ||
                      (known.cpu.size() > 0 && each >= tuning::kStillFalling * known.cpu.best());
  known.cpu.add(each);
  known.cpu_alone += time;
  known.cpu_in_all += time;
  known.gpu_alone = {};
}

void LambdaModel::record_gpu_time(const Demand& demand, const Host& host, const Phases& phases,
                                  std::size_t launches, bool is_cold) {
  History& known = histories_[size_class(demand.count)];
  if (std::exchange(known.is_projected, false)) {
    known.kernel = known.whole_kernel = known.link_slowness = {};
  }
  const auto count = static_cast<double>(demand.count);
  const double whole = whole_kernel_time(phases, launches).count() / count;
  // A profiler runs the launches of the first two calls one by one, which overstates them here.
  const bool settled = known.whole_kernel.size() > (launches > 1 ? 2 : 1);
  const Nanos transfer = transfer_time(demand, host);
  // A thread that has waited for a core finds the kernel's time in that of a short upload.
  const Nanos hidden = demand.bytes_up < tuning::kLeastToTimeTheLink
                           ? Nanos(Millis(phases.upload_ms) - transfer * tuning::kContendedSlowness)
                           : Nanos();
  // The work depends on values too. If it has shrunk here, it has on the JVM.
  if (settled && known.cpu.size() > 0 &&
      whole + std::max(hidden, Nanos()).count() / count < known.whole_kernel.best() / 2) {
    known.cpu.restart_from(known.cpu.best() * whole / known.whole_kernel.best());
    known.cpu_is_inferred = true;
  }
  known.whole_kernel.add(whole);
  known.least_whole_kernel = std::min(known.least_whole_kernel, whole);
  known.kernel.add(Nanos(Millis(phases.sort_ms)).count() / count);
  known.cpu_alone = {};
  if (is_cold) return;
  if (!are_alike(std::exchange(known.sampled_transfer, transfer), transfer))
    known.link_slowness = {};
  known.link_slowness.add(Millis(phases.upload_ms + phases.download_ms) / transfer);
  known.gpu_alone += Millis(phases.total_ms());
}

void LambdaModel::record_leaving(std::size_t count, Nanos cost) {
  histories_[size_class(count)].cpu_alone += cost;
}

bool LambdaModel::may_retry(std::size_t count, Nanos loss) const {
  return history(count).cpu_alone > tuning::kLambdaRetryFactor * loss;
}

void LambdaModel::record_try(std::size_t count) {
  if (History& known = histories_[size_class(count)]; known.is_projected) known.cpu_alone = {};
}

void LambdaModel::record_projection(std::size_t count, Nanos kernel, double link_slowness) {
  History& known = histories_[size_class(count)];
  if (known.kernel.size() == 0 || known.is_projected) {
    known.kernel = known.whole_kernel = known.link_slowness = {};
    known.is_projected = true;
  }
  known.kernel.add(kernel.count() / static_cast<double>(count));
  known.whole_kernel.add(kernel.count() / static_cast<double>(count));
  known.sampled_transfer = {};
  known.link_slowness.add(link_slowness);
  known.cpu_alone = {};
}

}  // namespace offload

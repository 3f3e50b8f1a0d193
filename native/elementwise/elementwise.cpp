#include "offload/elementwise.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "device/exit_gate.hpp"
#include "elementwise/chunked_run.hpp"
#include "elementwise/elementwise_engine.hpp"
#include "elementwise/expression_kernels.hpp"
#include "runtime/attempt.hpp"
#include "transfer/host_array.hpp"

namespace offload {
namespace {

// Here, since the main thread must make the call, and it runs the initialisers.
[[maybe_unused]] const bool kGuardsExit = ExitGate::close_as_main_exits();

void check(const detail::Input& input, const detail::Output& results) {
  if (input.count() != results.count()) {
    throw std::invalid_argument(
        fmt::format("{} elements but {} results", input.count(), results.count()));
  }
  const bool in_place =
      input.bytes.data() == results.bytes.data() && input.width() == results.width();
  if (!in_place && overlap(input.bytes, results.bytes)) {
    throw std::invalid_argument("the results overlap an input, but are not the same array");
  }
}

}  // namespace

void ElementwiseEngine::run(const std::string& source, std::size_t bytes,
                            const std::function<void(GpuContext&, Module&)>& action) {
  if (runtime_.options().mode == Mode::kOff) {
    throw DeviceError(Reason::kDisabled,
                      "the GPU is off, and an expression cannot run on the CPU; use another Mode");
  }
  with_lease(runtime_.lease(bytes, Runtime::Start::kInBackground), [&](Runtime::Lease& lease) {
    action(lease.context(), *module_for(source, lease));
    lease.note_success();
  });
}

std::shared_ptr<Module> ElementwiseEngine::module_for(const std::string& source,
                                                      const Runtime::Lease& lease) {
  std::unique_lock lock(mutex_);
  const auto known = std::ranges::find_if(loaded_, [&](const Loaded& loaded) {
    return loaded.device == lease.device_index() && loaded.source == source;
  });
  if (known != loaded_.end()) {
    loaded_.splice(loaded_.begin(), loaded_, known);
    return known->module;
  }
  lock.unlock();
  std::shared_ptr module =
      lease.context().device().load(*runtime_.kernels().image(source, lease.info()));
  lock.lock();
  loaded_.push_front({lease.device_index(), source, module});
  if (loaded_.size() > kMostModules) loaded_.pop_back();
  return module;
}

Elementwise::Elementwise(const Options& options)
    : Elementwise(std::make_unique<ElementwiseEngine>(options, cuda_platform())) {}
Elementwise::Elementwise(std::unique_ptr<ElementwiseEngine> engine) : engine_(std::move(engine)) {}
Elementwise::Elementwise(Elementwise&&) noexcept = default;
Elementwise::~Elementwise() { discard(std::move(engine_)); }

Elementwise& Elementwise::operator=(Elementwise&& other) noexcept {
  discard(std::exchange(engine_, std::exchange(other.engine_, nullptr)));
  return *this;
}

void Elementwise::transform(std::initializer_list<detail::Input> inputs, detail::Output results,
                            std::string_view expression) {
  for (const detail::Input& input : inputs) check(input, results);
  engine_->run(transform_source(inputs, results.type, expression), results.bytes.size(),
               [&](GpuContext& context, Module& module) {
                 run_transform(context, module, inputs, results);
               });
}

void Elementwise::fold(std::initializer_list<detail::Input> inputs, std::string_view term,
                       detail::Output total, std::string_view expression) {
  const detail::Input& xs = *inputs.begin();
  const detail::Input& ys = *std::rbegin(inputs);
  if (xs.count() != ys.count()) {
    throw std::invalid_argument(fmt::format("{} xs but {} ys", xs.count(), ys.count()));
  }
  engine_->run(
      fold_source(inputs, term, total.type, expression), xs.bytes.size(),
      [&](GpuContext& context, Module& module) { run_fold(context, module, inputs, total); });
}

Elementwise& default_elementwise() {
  // Never destroyed: other threads may still be using it when the process exits.
  static auto* const elementwise = new Elementwise();
  return *elementwise;
}

}  // namespace offload

#include "cli/inspect/trials.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <random>
#include <sstream>
#include <vector>

#include "architectures.hpp"
#include "runtime/user_kernel.hpp"

namespace offload::cli {
namespace {

constexpr unsigned kTrialKeys = 1'000'000;
constexpr unsigned kTrialBlocks = 256;
constexpr unsigned kTrialThreads = 256;

constexpr const char* kTrialSource = R"(
extern "C" __global__ void offload_doctor(unsigned* values) {
  const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  values[at] = values[at] * 3 + at;
})";

std::vector<std::uint32_t> random_values(std::size_t count) {
  std::vector<std::uint32_t> values(count);
  std::ranges::generate(values, std::mt19937(count));
  return values;
}

Outcome wrong_result() {
  return {Status::kFailed,
          "the GPU gave a wrong result; do not use this card, and look for overclocking, and for "
          "ECC errors in nvidia-smi -q"};
}

Outcome trouble(const Decision& decision) {
  // The runtime's message for a fault has no cure, since it just tries again with the next call.
  const bool fault = decision.reason == Reason::kDeviceFault;
  return {Status::kFailed,
          decision.problem + (fault ? "; if it recurs, look for Xid errors in dmesg" : "")};
}

Outcome compiler_trouble(const CompileError& error) {
  return {Status::kFailed, fmt::format("NVRTC could not compile a kernel ({}); reinstall it, and "
                                       "keep libnvrtc-builtins in its folder",
                                       error.what())};
}

}  // namespace

Outcome try_compiler(KernelCompiler& compiler) {
  const int architecture = kernels::architectures().compiled.front();
  const DeviceInfo card{
      .name = {}, .compute_major = architecture / 10, .compute_minor = architecture % 10};
  std::string name;
  std::string version;
  try {
    std::istringstream(compiler.identity(card, Arithmetic::kExact)) >> name >> version;
    compiler.compile(kTrialSource, {}, card, Arithmetic::kExact, {});
  } catch (const CompileError& error) {
    const bool loaded = !name.empty();
    return loaded ? compiler_trouble(error) : Outcome{Status::kFailed, error.what()};
  }
  return {Status::kOk,
          fmt::format("{} {} compiles kernels; it is {}", name, version, compiler.origin())};
}

Outcome try_sort(SortEngine& engine) {
  std::vector keys = random_values(kTrialKeys);
  std::vector expected = keys;
  std::ranges::sort(expected);
  SpanArray array(std::as_writable_bytes(std::span(keys)));
  const SortJob job{KeyType::of<std::uint32_t>(), keys.size()};
  const Decision decision = engine.run(job, {Reason::kEnforced}, {&array});
  if (!decision.on_gpu()) return trouble(decision);
  if (keys != expected) return wrong_result();
  return {Status::kOk, fmt::format("the GPU sorted {} keys, as the CPU does", keys.size())};
}

Outcome try_kernel(Runtime& runtime) {
  std::vector values = random_values(std::size_t{kTrialBlocks} * kTrialThreads);
  std::vector expected = values;
  for (unsigned at = 0; at < expected.size(); ++at) expected[at] = expected[at] * 3 + at;
  try {
    const Runtime::Lease lease = runtime.lease(0, Runtime::Start::kWait);
    const UserKernel kernel(runtime.kernels(), lease, kTrialSource, "offload_doctor");
    const UserKernel::Buffer buffer{
        std::make_unique<SpanArray>(std::as_writable_bytes(std::span(values))), true};
    kernel.launch({.blocks = {kTrialBlocks, 1, 1}, .threads = {kTrialThreads, 1, 1}},
                  std::array{UserKernel::Argument{0, true}}, {&buffer, 1});
  } catch (const DeviceError& error) {
    return trouble(error.decision());
  } catch (const CompileError& error) {
    return compiler_trouble(error);
  }
  if (values != expected) return wrong_result();
  return {Status::kOk, fmt::format("a kernel compiled just now gave the right result in {} threads",
                                   values.size())};
}

}  // namespace offload::cli

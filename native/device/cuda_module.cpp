#include "device/cuda_module.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <vector>

#include "device/assembler_report.hpp"
#include "device/kernel_compiler.hpp"
#include "device/large_stack.hpp"
#include "device/units.hpp"

namespace offload {
namespace {

class CudaEntry final : public Entry {
 public:
  CudaEntry(Caller cuda, CUfunction function) : function_(function) {
    // CUDA would otherwise load the code during the first launch.
    cuda.run("loading a kernel", [&] { return driver_functions().cuFuncLoad(function); });
    cuda.run("reading a kernel's parameters", [&] { return read_parameters(); });
    most_threads_ = attribute(cuda, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    static_shared_bytes_ = attribute(cuda, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  }

  [[nodiscard]] std::vector<Parameter> parameters() const override { return parameters_; }
  [[nodiscard]] unsigned most_threads_per_block() const override { return most_threads_; }

  void launch(Caller cuda, cudaStream_t stream, const Grid& grid,
              std::span<const std::byte> arguments) const {
    check_arguments(parameters_, arguments);
    allow_shared_memory(cuda, grid.shared_bytes);
    std::vector<void*> addresses;
    addresses.reserve(parameters_.size());
    for (const Parameter& parameter : parameters_) {
      // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the driver only reads them.
      addresses.push_back(const_cast<std::byte*>(&arguments[parameter.offset]));
    }
    cuda.run("starting a kernel", [&] {
      return driver_functions().cuLaunchKernel(
          function_, grid.blocks[0], grid.blocks[1], grid.blocks[2], grid.threads[0],
          grid.threads[1], grid.threads[2], grid.shared_bytes, stream, addresses.data(), nullptr);
    });
  }

 private:
  /// What a block may have, static and dynamic together, without asking.
  static constexpr std::size_t kPlainSharedBytes = 48 * kKiB;

  CUresult read_parameters() {
    while (true) {
      Parameter parameter{};
      const CUresult result = driver_functions().cuFuncGetParamInfo(
          function_, parameters_.size(), &parameter.offset, &parameter.bytes);
      // The only sign of the last one is that the next index is invalid.
      if (result != CUDA_SUCCESS) return result == CUDA_ERROR_INVALID_VALUE ? CUDA_SUCCESS : result;
      parameters_.push_back(parameter);
    }
  }

  [[nodiscard]] unsigned attribute(Caller cuda, CUfunction_attribute which) const {
    int value = 0;
    cuda.run("reading a kernel's limits",
             [&] { return driver_functions().cuFuncGetAttribute(&value, which, function_); });
    return static_cast<unsigned>(value);
  }

  /// The allowance only grows, so no launch takes away what another thread's is about to use.
  void allow_shared_memory(Caller cuda, unsigned bytes) const {
    if (std::size_t{static_shared_bytes_} + bytes <= kPlainSharedBytes) return;
    const std::scoped_lock lock(mutex_);
    if (bytes <= allowed_shared_bytes_) return;
    cuda.run(fmt::format("reserving {} bytes of shared memory for each block", bytes), [&] {
      return driver_functions().cuFuncSetAttribute(
          function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, static_cast<int>(bytes));
    });
    allowed_shared_bytes_ = bytes;
  }

  CUfunction function_;
  std::vector<Parameter> parameters_;
  unsigned most_threads_ = 0;
  unsigned static_shared_bytes_ = 0;
  mutable std::mutex mutex_;
  mutable unsigned allowed_shared_bytes_ = 0;
};

class CudaModule final : public Module {
 public:
  CudaModule(Caller cuda, const Image& image) : cuda_(cuda), report_(report_in(image)) {
    // The driver compiles an image that is PTX.
    run_with_stack(kCompilerStackBytes, [&] {
      cuda_.run("loading a kernel",
                [&] { return driver_functions().cuModuleLoadData(&module_, image.data()); });
    });
  }

  ~CudaModule() override {
    cuda_.run_quietly([&] { return driver_functions().cuModuleUnload(module_); });
  }

  const Entry* entry(const std::string& name) override {
    const std::scoped_lock lock(mutex_);
    if (const auto known = entries_.find(name); known != entries_.end()) return &known->second;
    if (name.empty() || name.find('\0') != std::string::npos) return nullptr;
    CUfunction function = nullptr;
    cuda_.run("loading a kernel", [&] {
      const CUresult result =
          driver_functions().cuModuleGetFunction(&function, module_, name.c_str());
      if (result != CUDA_ERROR_NOT_FOUND) return result;
      function = nullptr;
      return CUDA_SUCCESS;
    });
    if (function == nullptr) return nullptr;
    return &entries_.try_emplace(name, cuda_, function).first->second;
  }

  [[nodiscard]] std::optional<int> spill_bytes(std::string_view kernel) const override {
    return spill_bytes_in(report_, kernel);
  }

 private:
  Caller cuda_;
  const std::string report_;
  CUmodule module_ = nullptr;
  std::mutex mutex_;
  std::map<std::string, CudaEntry> entries_;
};

}  // namespace

std::unique_ptr<Module> load_cuda_module(Caller cuda, const Image& image) {
  return std::make_unique<CudaModule>(cuda, image);
}

void launch_cuda_entry(Caller cuda, cudaStream_t stream, const Entry& entry, const Grid& grid,
                       std::span<const std::byte> arguments) {
  static_cast<const CudaEntry&>(entry).launch(cuda, stream, grid, arguments);
}

}  // namespace offload

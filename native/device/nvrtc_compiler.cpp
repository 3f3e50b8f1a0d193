#include "device/nvrtc_compiler.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <utility>
#include <vector>

#include "device/assembler_report.hpp"
#include "device/chips.hpp"
#include "device/exit_gate.hpp"

namespace offload {
namespace {

constexpr ToolkitLibrary kNvrtc{"NVRTC", "compiles kernels",
                                ", or run Offload from the jar with the classifier nvrtc "
                                "(offload-nvrtc.jar), which carries it"};

/// Never destroyed: other threads may compile as the process exits.
LibraryPlace& packed_nvrtc() {
  static auto* const place = new LibraryPlace();
  return *place;
}

/// The part of nvrtc.h that is needed, so that the build does without it. 0 is success.
struct Nvrtc {
  using Program = struct OpaqueProgram*;
  static constexpr int kBuiltinsFailed = 7;

  template <class Function>
  Function* required(const char* name) const {
    if (auto* function = library.function<Function>(name)) return function;
    throw CompileError(true, fmt::format("{} is not NVRTC, as it lacks {}; reinstall NVRTC",
                                         library.file().string(), name));
  }

  Nvrtc() {
    required<int(int*, int*)>("nvrtcVersion")(&version.first, &version.second);
    int count = 0;
    required<int(int*)>("nvrtcGetNumSupportedArchs")(&count);
    architectures.resize(static_cast<std::size_t>(count));
    required<int(int*)>("nvrtcGetSupportedArchs")(architectures.data());
    // Its first compilation would take over SIGINT, SIGTERM and SIGXFSZ, and then put the handlers
    // back without their flags. No option turns that off.
    library.keep_from_setting_signal_handlers();
    const std::filesystem::path file = library.file();
    std::error_code ignored;
    // The size tells apart the updates of one version.
    description = fmt::format("NVRTC {}.{} of {} bytes", version.first, version.second,
                              std::filesystem::file_size(file, ignored));
    try {
      // NVRTC asks the loader for this by its bare name, which may not lead to its own folder.
      os::SharedLibrary(file.parent_path() /
                        fmt::format("libnvrtc-builtins.so.{}.{}", version.first, version.second));
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): it may lie elsewhere.
    }
    ExitGate::close_at_exit();
  }

  FoundLibrary library = open_nvrtc(kNvrtc.usual_places(packed_nvrtc()));
  std::pair<int, int> version;
  std::string description;
  std::vector<int> architectures;

  template <class... Parameters>
  using Call = int (*)(Parameters...);
  using Texts = const char* const*;

  const char* (*error_text)(int) = required<const char*(int)>("nvrtcGetErrorString");
  Call<Program*, const char*, const char*, int, Texts, Texts> create =
      required<int(Program*, const char*, const char*, int, Texts, Texts)>("nvrtcCreateProgram");
  Call<Program*> destroy = required<int(Program*)>("nvrtcDestroyProgram");
  Call<Program, int, Texts> compile = required<int(Program, int, Texts)>("nvrtcCompileProgram");
  Call<Program, std::size_t*> log_size =
      required<int(Program, std::size_t*)>("nvrtcGetProgramLogSize");
  Call<Program, char*> log = required<int(Program, char*)>("nvrtcGetProgramLog");
  Call<Program, std::size_t*> cubin_size =
      required<int(Program, std::size_t*)>("nvrtcGetCUBINSize");
  Call<Program, std::byte*> cubin = required<int(Program, std::byte*)>("nvrtcGetCUBIN");
  Call<Program, std::size_t*> ptx_size = required<int(Program, std::size_t*)>("nvrtcGetPTXSize");
  Call<Program, std::byte*> ptx = required<int(Program, std::byte*)>("nvrtcGetPTX");
  /// Null before NVRTC 12.8.
  Call<Program, Call<void*, void*>, void*> set_flow_callback =
      library.function<int(Program, Call<void*, void*>, void*)>("nvrtcSetFlowCallback");
};

/// Call it inside an ExitGate. Never destroyed: other threads may compile as the process exits.
const Nvrtc& nvrtc() {
  static const auto* const instance = new Nvrtc();
  return *instance;
}

/// Until then NVRTC keeps registering exit handlers, and the gate must close before those run.
std::atomic<bool> has_compiled;

class Program : Immovable {
 public:
  Program(const std::string& source, std::span<const KernelHeader> headers, CompileBudget budget)
      : budget_(budget) {
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const KernelHeader& header : headers) {
      names.push_back(header.name);
      texts.push_back(header.text);
    }
    check(api_.create(&program_, source.c_str(), "kernel.cu", static_cast<int>(headers.size()),
                      texts.data(), names.data()));
    if (api_.set_flow_callback != nullptr) {
      api_.set_flow_callback(program_, should_give_up, this);
    }
  }

  ~Program() { api_.destroy(&program_); }

  Image compile(const std::vector<std::string>& options) {
    std::vector<const char*> words(options.size());
    std::ranges::transform(options, words.begin(), [](const auto& word) { return word.c_str(); });
    const int result = api_.compile(program_, static_cast<int>(words.size()), words.data());
    if (!has_compiled) ExitGate::close_at_exit();
    if (result == 0) has_compiled = true;
    const ExitGate unless_cancelled;
    if (result != 0 && passed_limit_) {
      throw CompileError(
          false, fmt::format("NVRTC was stopped at the limit of {} s", passed_limit_->count()));
    }
    check(result);
    std::size_t bytes = 0;
    check(api_.cubin_size(program_, &bytes));
    const bool has_cubin = bytes > 0;  // A virtual architecture gives none.
    if (!has_cubin) check(api_.ptx_size(program_, &bytes));
    Image image(bytes);
    check((has_cubin ? api_.cubin : api_.ptx)(program_, image.data()));
    append_report(image, log());
    return image;
  }

 private:
  /// NVRTC calls this between its steps, and gives up if the answer is 1.
  static int should_give_up(void* payload, void* /*reserved*/) {
    if (!has_compiled) ExitGate::close_at_exit();
    Program& program = *static_cast<Program*>(payload);
    if (program.budget_ && os::thread_time() - program.start_ > *program.budget_) {
      program.passed_limit_ = program.budget_;
    }
    return ExitGate::closed() || program.passed_limit_ ? 1 : 0;
  }

  [[nodiscard]] std::string log() const {
    std::size_t bytes = 0;
    api_.log_size(program_, &bytes);
    std::string text(bytes, '\0');
    api_.log(program_, text.data());
    return text.erase(text.find_last_not_of(std::string_view("\n\0", 2)) + 1);
  }

  void check(int result) const {
    if (result == 0) return;
    const std::string text = log();
    throw CompileError(result == Nvrtc::kBuiltinsFailed,
                       text.empty() ? api_.error_text(result) : text);
  }

  const Nvrtc& api_ = nvrtc();
  const CompileBudget budget_;
  const Nanos start_ = os::thread_time();
  /// The budget, once it is spent.
  CompileBudget passed_limit_;
  Nvrtc::Program program_ = nullptr;
};

std::vector<std::string> options_for(const DeviceInfo& device, Arithmetic arithmetic) {
  std::vector<std::string> options{
      "--std=c++17", "--ptxas-options=-v",
      "--gpu-architecture=" + target_for(device, nvrtc().architectures)};
  // NVRTC's own cache would start the driver, and keep a second copy.
  if (nvrtc().version >= std::pair(12, 9)) options.emplace_back("--no-cache");
  if (arithmetic == Arithmetic::kExact) {
    options.insert(options.end(), {"--fmad=false", "--ftz=false", "--prec-div=true",
                                   "--prec-sqrt=true", "-default-device"});
    // It saves time by leaving out textures and the device runtime.
    if (nvrtc().version >= std::pair(12, 4)) options.emplace_back("--minimal");
  }
  return options;
}

class NvrtcCompiler final : public KernelCompiler {
 public:
  std::string identity(const DeviceInfo& device, Arithmetic arithmetic) override {
    const ExitGate gate;
    return fmt::format("{} {}", nvrtc().description,
                       fmt::join(options_for(device, arithmetic), " "));
  }

  Image compile(const std::string& source, std::span<const KernelHeader> headers,
                const DeviceInfo& device, Arithmetic arithmetic, CompileBudget budget) override {
    const ExitGate::Step gate;
    return Program(source, headers, budget).compile(options_for(device, arithmetic));
  }

  std::string origin() override {
    const ExitGate gate;
    return nvrtc().library.origin;
  }
};

}  // namespace

void offer_packed_nvrtc(LibraryPlace packed) { packed_nvrtc() = std::move(packed); }

FoundLibrary open_nvrtc(std::span<const LibraryPlace> places) {
  try {
    return kNvrtc.open(places);
  } catch (const DeviceError&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw CompileError(true, error.what());
  }
}

std::unique_ptr<KernelCompiler> nvrtc_compiler() { return std::make_unique<NvrtcCompiler>(); }

}  // namespace offload

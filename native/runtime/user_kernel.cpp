#include "runtime/user_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <deque>

#include "device/host_os.hpp"
#include "runtime/changed_elements.hpp"
#include "transfer/pipeline.hpp"

namespace offload {
namespace {

// A cubin knows only the parameters' sizes, so this follows the source and writes out their types.
// The source's macros apply to it, so its names have a prefix and it names no floating-point type.
constexpr std::string_view kDescriber = R"(

#line 1 "offload_describe.cu"
template <class offload_T, class = bool, bool = __is_class(offload_T) || __is_union(offload_T)>
struct offload_type {
  static constexpr char offload_code = '?';
};
template <class offload_T>
struct offload_type<offload_T, decltype(static_cast<offload_T>(0.5) == offload_T()), false> {
  static constexpr char offload_code =
      sizeof(offload_T) > 8                                      ? '?'
      : static_cast<offload_T>(0.5) == static_cast<offload_T>(0) ? "?BS?I???J"[sizeof(offload_T) % 9]
                                                                 : "?Z??F???D"[sizeof(offload_T) % 9];
};
template <char offload_how, class offload_T>
struct offload_passed : offload_type<offload_T> {
  static constexpr char offload_passing = offload_how;
};
template <char offload_how, class offload_T>
struct offload_passed<offload_how, offload_T*> : offload_passed<'p', void> {};
template <char offload_how, class offload_T>
struct offload_passed<offload_how, offload_T* __restrict__> : offload_passed<'p', void> {};
template <class offload_T>
struct offload_parameter : offload_passed<'v', offload_T> {};
template <class offload_T>
struct offload_parameter<offload_T*> : offload_passed<'w', offload_T> {};
template <class offload_T>
struct offload_parameter<const offload_T*> : offload_passed<'r', offload_T> {};

template <class>
struct offload_signature;
template <class... offload_T>
struct offload_signature<void(offload_T...)> {
  static __device__ void offload_write(char* offload_out) {
    ((*offload_out++ = offload_parameter<offload_T>::offload_passing,
      *offload_out++ = offload_parameter<offload_T>::offload_code), ...);
  }
};

extern "C" __global__ void offload_describe(char* offload_out) {
  offload_signature<decltype()";
constexpr std::string_view kDescriberEnd = ")>::offload_write(offload_out);\n}\n";

CompileError no_such_kernel(const std::string& name) {
  return {false, fmt::format("the source has no kernel named {0}; declare it at global scope as "
                             "extern \"C\" __global__ void {0}(...), and not as a template",
                             name)};
}

std::shared_ptr<const Image> compile(KernelCache& cache, const DeviceInfo& device,
                                     const std::string& source, const std::string& name) {
  try {
    return cache.image(fmt::format("{}{}{}{}", source, kDescriber, name, kDescriberEnd), device,
                       Arithmetic::kCudaDefault);
  } catch (const CompileError&) {
    // If the fault is the source's, this gives a log with nothing else in it.
    cache.image(source, device, Arithmetic::kCudaDefault);
    throw no_such_kernel(name);
  }
}

/// A buffer that is written is staged in full, which shows what has changed, and is its undo copy.
std::size_t staging_bytes(const UserKernel::Buffer& buffer) {
  const std::size_t bytes = buffer.array->bytes();
  return buffer.written ? bytes : Partition(bytes).upload_ring_bytes();
}

/// Never zero, so that no two buffers share an address.
std::size_t bytes_on_device(const UserKernel::Buffer& buffer) {
  return round_up(buffer.array->bytes() + 1, kDeviceAlignment);
}

std::vector<std::byte> pack(const Entry& entry, std::span<const UserKernel::Argument> arguments,
                            std::span<const DevicePointer> buffers) {
  std::vector<std::byte> block;
  const std::vector<Entry::Parameter> parameters = entry.parameters();
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const auto [offset, bytes] = parameters[index];
    const UserKernel::Argument& argument = arguments[index];
    const std::uint64_t bits = argument.is_buffer
                                   ? reinterpret_cast<std::uintptr_t>(buffers[argument.value])
                                   : argument.value;
    block.resize(offset + bytes);
    std::memcpy(&block[offset], &bits, std::min(bytes, sizeof bits));
  }
  return block;
}

/// 0 for a struct, or for void.
std::size_t width_of(char code) {
  if (code == 'J' || code == 'D') return 8;
  if (code == 'I' || code == 'F') return 4;
  return code == 'S' ? 2 : code == '?' ? 0 : 1;
}

/// Among the types that the parameters point to.
std::size_t widest_element(std::string_view signature) {
  std::size_t widest = 0;
  for (; !signature.empty(); signature.remove_prefix(2)) {
    if (signature[0] != 'v') widest = std::max(widest, width_of(signature[1]));
  }
  return widest;
}

}  // namespace

UserKernel::UserKernel(KernelCache& cache, const Runtime::Lease& lease, const std::string& source,
                       const std::string& name)
    : name_(name),
      context_(lease.context()),
      module_(context_.device().load(*compile(cache, lease.info(), source, name))),
      entry_(module_->entry(name)) {
  if (entry_ == nullptr) {
    throw CompileError(false, fmt::format("{0} is not a kernel, or its name is mangled; declare it "
                                          "as extern \"C\" __global__ void {0}(...)",
                                          name));
  }
  const Entry* describer = module_->entry("offload_describe");
  if (describer == nullptr) throw no_such_kernel(name);
  signature_.resize(2 * entry_->parameters().size());
  const Buffer text{std::make_unique<SpanArray>(std::as_writable_bytes(std::span(signature_))),
                    true};
  run(*describer, {}, std::array{Argument{0, true}}, {&text, 1}, {.name = "describe a kernel"});
}

void UserKernel::launch(const Grid& grid, std::span<const Argument> arguments,
                        std::span<const Buffer> buffers) const {
  profile::Work work{.name = name_.c_str(),
                     .has_kernels = true,
                     .main_kernel = name_,
                     .element_bytes = widest_element(signature_),
                     .module = module_.get()};
  for (const Argument& argument : arguments) work.array_bytes += argument.resident_bytes;
  for (const Buffer& buffer : buffers) work.array_bytes += buffer.array->bytes();
  run(*entry_, grid, arguments, buffers, work);
}

void UserKernel::run(const Entry& entry, const Grid& grid, std::span<const Argument> arguments,
                     std::span<const Buffer> buffers, const profile::Work& work) const {
  Footprint footprint{};
  std::size_t ring_bytes = 0;
  for (const Buffer& buffer : buffers) {
    footprint.device_bytes += bytes_on_device(buffer);
    footprint.pinned_bytes += round_up(staging_bytes(buffer), os::kPageBytes);
    if (buffer.written) {
      ring_bytes = std::max(ring_bytes, Partition(buffer.array->bytes()).ring_bytes());
    }
  }
  footprint.pinned_bytes += round_up(ring_bytes, os::kPageBytes);
  GpuContext::Workspace workspace(context_, footprint, work);
  Queue& queue = workspace.queue();
  const std::span ring = workspace.take_pinned(ring_bytes);

  const auto start = Clock::now();
  Fence uploaded = 0;
  std::vector<DevicePointer> places;
  std::vector<std::span<std::byte>> staging;
  DevicePointer next = workspace.device_memory().data();
  for (const Buffer& buffer : buffers) {
    places.push_back(next);
    staging.push_back(workspace.take_pinned(staging_bytes(buffer)));
    if (buffer.array->bytes() > 0) {
      uploaded = upload(context_.copy_pool(), queue, *buffer.array, staging.back(), next);
    }
    next += bytes_on_device(buffer);
  }
  queue.launch(entry, grid, pack(entry, arguments, places));
  const Fence computed = queue.mark();
  wait_for(queue, uploaded);
  const auto upload_end = uploaded == 0 ? start : Clock::now();
  wait_for(queue, computed);
  const auto kernel_end = Clock::now();

  std::deque<ChangedElements> begun;
  try {
    for (std::size_t index = 0; index < buffers.size(); ++index) {
      const auto& [array, written, width] = buffers[index];
      if (!written) continue;
      Download(context_.copy_pool(), queue, places[index], ring,
               begun.emplace_back(*array, width, staging[index]))
          .finish();
    }
  } catch (...) {
    for (ChangedElements& changes : begun) changes.undo();
    throw;
  }
  workspace.finish(start, upload_end, kernel_end);
}

}  // namespace offload

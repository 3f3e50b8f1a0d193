// Exports a kernel to the host test device. host_compiler.cpp adds an OFFLOAD_EXPORT for each.

namespace offload_host {

#ifdef OFFLOAD_DYNAMIC_SHARED
/// host_compiler.cpp makes every `extern __shared__` array an alias of this.
alignas(128) __thread char dynamic_shared[kMostSharedBytes] asm("offload_dynamic_shared");
#else
static constexpr char* dynamic_shared = nullptr;
#endif

static Variables variables() {
  return {&threadIdx, &blockIdx, &blockDim, &gridDim, &scheduler, dynamic_shared};
}

template <size_t... kIndices>
struct Indices {};

template <auto kKernel>
struct Entry;

template <class... Parameters, void (*kKernel)(Parameters...)>
struct Entry<kKernel> {
  static constexpr size_t kSizes[] = {sizeof(Parameters)..., 0};
  static constexpr size_t kAlignments[] = {alignof(Parameters)..., 0};

  template <size_t... kIndices>
  static void call(const void* const* arguments, Indices<kIndices...>) {
    kKernel(*static_cast<const Parameters*>(arguments[kIndices])...);
  }
  static void run_thread(const void* const* arguments) {
    call(arguments, Indices<__integer_pack(sizeof...(Parameters))...>());
  }
  static constexpr Exported exported(unsigned most_threads) {
    return {most_threads, sizeof...(Parameters), kSizes, kAlignments, run_thread, variables};
  }
};

}  // namespace offload_host

#define OFFLOAD_EXPORT(name, most_threads)            \
  extern "C" __attribute__((visibility("default")))   \
  const offload_host::Exported offload_entry_##name = \
      offload_host::Entry<&name>::exported(most_threads);

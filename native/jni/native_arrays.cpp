#include "jni/native_arrays.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "device/host_os.hpp"
#include "heap/native_memory.hpp"
#include "jni/engines.hpp"
#include "jni/java_job.hpp"
#include "jvm/device_arrays.hpp"
#include "jvm/java_array.hpp"
#include "sort/resident_sort.hpp"

namespace offload::jni {
namespace {

std::size_t in_bytes(jint elements, const jvm::ElementType& type) {
  return static_cast<std::size_t>(elements) * type.key.width;
}

jlong allocate(JNIEnv* env, jclass /*unused*/, jlong bytes, jboolean zeroed, jobject call) {
  jlong address = 0;
  at_home(env, call, 0, [&](const Runtime::Lease& lease) {
    auto array = std::make_unique<ResidentArray>(lease.context(), static_cast<std::size_t>(bytes));
    if (zeroed == JNI_TRUE) array->clear();
    address = reinterpret_cast<jlong>(array.release());
  });
  return address;
}

void free_array(JNIEnv* /*unused*/, jclass /*unused*/, jlong address) {
  delete &jvm::resident_array(address);
}

jboolean array_usable(JNIEnv* /*unused*/, jclass /*unused*/, jlong address) {
  return as_jboolean(engines().runtime().in_use(jvm::resident_array(address).device_index()));
}

jboolean can_fence(JNIEnv* /*unused*/, jclass /*unused*/) {
  return as_jboolean(os::can_fence_all_threads());
}

void fence(JNIEnv* /*unused*/, jclass /*unused*/) { os::fence_all_threads(); }

/// A direct buffer's memory, which may lie past the end of its file.
class DirectMemory final : public HostArray {
 public:
  explicit DirectMemory(std::span<std::byte> memory) : memory_(memory) {}

  [[nodiscard]] std::size_t bytes() const override { return memory_.size(); }

  void read(std::size_t offset, std::span<std::byte> to, CopyStyle /*style*/) noexcept override {
    if (read_native(&memory_[offset], to)) return;
    // It is sent all the same, and must not show what an earlier copy has left there.
    std::ranges::fill(to, std::byte{});
    has_failed_ = true;
  }

  void write(std::size_t offset, std::span<const std::byte> from,
             CopyStyle /*style*/) noexcept override {
    if (!write_native(memory_.data(), std::array{HeapAccess::Run{offset, from}}))
      has_failed_ = true;
  }

  /// A file is cut short from its end, so this finds that out before anything is written.
  void try_last_byte() {
    std::byte last{};
    if (!memory_.empty()) read(memory_.size() - 1, {&last, 1}, {});
    require_success();
  }

  void require_success() const {
    if (has_failed_) throw DeviceError(Reason::kHostMemory, "a buffer's memory cannot be copied");
  }

 private:
  std::span<std::byte> memory_;
  std::atomic<bool> has_failed_;
};

jboolean copy_array(JNIEnv* env, jclass /*unused*/, jboolean to_device, jlong address, jint index,
                    jchar descriptor, jobject host, jint host_index, jint count, jobject call) {
  const jvm::ElementType& type = jvm::ElementType::of(descriptor);
  const auto copy = [&](HostArray& range) {
    if (to_device == JNI_TRUE) {
      jvm::resident_array(address).write(in_bytes(index, type), range);
    } else {
      jvm::resident_array(address).read(in_bytes(index, type), range);
    }
  };
  return at_home(env, call, in_bytes(count, type), [&](Runtime::Lease& lease) {
    if (auto* start = static_cast<std::byte*>(env->GetDirectBufferAddress(host))) {
      DirectMemory range({start + in_bytes(host_index, type), in_bytes(count, type)});
      range.try_last_byte();
      copy(range);
      range.require_success();
    } else {
      jvm::JavaArray range(env, static_cast<jarray>(host), type, host_index, count);
      copy(range);
    }
    lease.note_success();
  });
}

jboolean sort_array(JNIEnv* env, jclass /*unused*/, jobject job, jlong keys, jlong other,
                    jobject call) {
  const SortJob sizes = read_job(env, job);
  return at_home(env, call, sizes.bytes(), [&](Runtime::Lease& lease) {
    const JobArrays arrays(env, job, sizes, jvm::resident_array(keys).data());
    sort_resident(lease.context(), sizes, arrays.data(),
                  other == 0 ? nullptr : jvm::resident_array(other).data());
    lease.note_success();
  });
}

}  // namespace

void bind_arrays(JNIEnv* env) {
  const std::array methods{
      method("allocate", "(JZLdev/offload/internal/bridge/Call;)J", allocate),
      method("free", "(J)V", free_array),
      method("usable", "(J)Z", array_usable),
      method("canFenceAllThreads", "()Z", can_fence),
      method("fenceAllThreads", "()V", fence),
      method("copy", "(ZJICLjava/lang/Object;IILdev/offload/internal/bridge/Call;)Z", copy_array),
      method("sort", "(Ldev/offload/internal/bridge/Job;JJLdev/offload/internal/bridge/Call;)Z",
             sort_array)};
  register_methods(env, "dev/offload/internal/bridge/NativeArrays", methods);
}

}  // namespace offload::jni

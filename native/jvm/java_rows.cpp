#include "jvm/java_rows.hpp"

#include <algorithm>
#include <new>

#include "jvm/java_vm.hpp"

namespace offload::jvm {
namespace {

constexpr jint kRowsInFrame = 32;

}  // namespace

JavaRows::JavaRows(JNIEnv* env, jobject rows, const ElementType& type,
                   std::span<const Index> offsets)
    : type_(type), offsets_(offsets), rows_(static_cast<jobjectArray>(env->NewGlobalRef(rows))) {
  if (rows_ == nullptr) throw std::bad_alloc();
}

JavaRows::~JavaRows() { current_env()->DeleteGlobalRef(rows_); }

std::size_t JavaRows::bytes() const { return std::size_t{offsets_.back()} * type_.key.width; }

template <class RegionCopy, class Byte>
void JavaRows::copy(RegionCopy region_copy, std::size_t offset, std::span<Byte> memory) const {
  JNIEnv* env = current_env();
  const std::size_t width = type_.key.width;
  auto next = static_cast<Index>(offset / width);
  const auto end = static_cast<Index>(next + memory.size() / width);
  auto start = std::ranges::upper_bound(offsets_, next) - 1;
  while (next < end) {
    // A JNI call costs as much as copying a short row, so references are dropped many at a time.
    env->PushLocalFrame(kRowsInFrame);
    for (jint rows = 0; rows < kRowsInFrame && next < end; ++rows, ++start) {
      const Index count = std::min(*(start + 1), end) - next;
      jobject row = env->GetObjectArrayElement(rows_, static_cast<jsize>(start - offsets_.begin()));
      region_copy(env, static_cast<jarray>(row), (next - *start) * width,
                  memory.first(count * width));
      memory = memory.subspan(count * width);
      next += count;
    }
    env->PopLocalFrame(nullptr);
  }
}

void JavaRows::read(std::size_t offset, std::span<std::byte> to, CopyStyle /*style*/) noexcept {
  copy(type_.read, offset, to);
}

void JavaRows::write(std::size_t offset, std::span<const std::byte> from,
                     CopyStyle /*style*/) noexcept {
  copy(type_.write, offset, from);
}

}  // namespace offload::jvm

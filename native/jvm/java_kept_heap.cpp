#include "jvm/java_kept_heap.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "heap/native_memory.hpp"
#include "jvm/array_bytes.hpp"
#include "jvm/java_fields.hpp"
#include "jvm/java_heap_reader.hpp"
#include "jvm/java_vm.hpp"
#include "jvm/jvm_classes.hpp"
#include "jvm/new_jdk.hpp"
#include "jvm/other_threads.hpp"
#include "jvm/vm_flags.hpp"

namespace offload::jvm {
namespace {

using compiler::Type;

constexpr std::size_t kLongestHeader = 32;
constexpr int kTriesToFindHeader = 3;
constexpr jsize kProbeElements = 64;

const ElementType& element_type(Type type) { return ElementType::of(static_cast<jchar>(type)); }
jarray array_of(Handle handle) { return static_cast<jarray>(object_of(handle)); }

class Reference final : public Anchor {
 public:
  Reference(jobject object, bool is_weak)
      : is_weak_(is_weak),
        reference_(is_weak ? current_env()->NewWeakGlobalRef(object)
                           : current_env()->NewGlobalRef(object)) {
    // It is null for a class that has been unloaded.
    unless_out_of_room(current_env(), reference_);
    if (reference_ == nullptr && !is_weak && object != nullptr) throw std::bad_alloc();
  }
  ~Reference() override {
    if (reference_ == nullptr) return;
    is_weak_ ? current_env()->DeleteWeakGlobalRef(reference_)
             : current_env()->DeleteGlobalRef(reference_);
  }

  [[nodiscard]] Handle handle() const override { return handle_of(reference_); }

 private:
  const bool is_weak_;
  jobject reference_;
};

class WholeArray final : public HeapBytes {
 public:
  WholeArray(jarray array, Type type) : array_(array), type_(type), critical_(current_env()) {}

  void read_array(std::size_t /*object*/, std::size_t offset, std::span<std::byte> to,
                  CopyStyle style) noexcept override {
    read_elements(&critical_, array_, type_, offset, to, style);
  }
  void write(std::size_t /*object*/, std::span<const Run> runs, CopyStyle style) noexcept override {
    write_elements(&critical_, array_, type_, runs, style);
  }
  [[nodiscard]] std::optional<Failure> failure() const override { return std::nullopt; }

 private:
  jarray array_;
  const Type type_;
  CriticalSections critical_;
};

class JavaPlace final : public SavedPlace {
 public:
  explicit JavaPlace(const HeapPlace& place)
      : holder_(object_of(place.object), false), index_(place.index), type_(place.type) {
    if (place.field != nullptr) {
      field_.emplace();
      field_->descriptor = static_cast<char>(type_);
      field_->modifiers = place.field->modifiers;
      field_->id = place.field->id;
    }
    value_ = take();
    if (type_ == Type::kReference && value_.l == nullptr && !holds_null()) throw std::bad_alloc();
  }
  ~JavaPlace() override { release(value_); }

  void swap() noexcept override {
    const jvalue before = std::exchange(value_, take());
    JNIEnv* env = current_env();
    if (field_) {
      set_field(env, holder(), *field_, before);
    } else if (type_ == Type::kReference) {
      env->SetObjectArrayElement(static_cast<jobjectArray>(holder()), index_, before.l);
      drop_exception(env);
    } else {
      element_type(type_).write(env, static_cast<jarray>(holder()), offset(),
                                std::as_bytes(std::span(&before, 1)).first(compiler::width(type_)));
    }
    release(before);
  }

 private:
  [[nodiscard]] jobject holder() const { return object_of(holder_.handle()); }
  [[nodiscard]] std::size_t offset() const {
    return static_cast<std::size_t>(index_) * compiler::width(type_);
  }

  /// A reference is local.
  [[nodiscard]] jvalue now() const {
    JNIEnv* env = current_env();
    if (field_) return get_field(env, holder(), *field_);
    jvalue value{};
    if (type_ == Type::kReference) {
      value.l = env->GetObjectArrayElement(static_cast<jobjectArray>(holder()), index_);
      drop_exception(env);
    } else {
      element_type(type_).read(
          env, static_cast<jarray>(holder()), offset(),
          std::as_writable_bytes(std::span(&value, 1)).first(compiler::width(type_)));
    }
    return value;
  }

  [[nodiscard]] bool holds_null() const {
    return LocalRef<jobject>(current_env(), now().l) == nullptr;
  }

  [[nodiscard]] jvalue take() const {
    jvalue value = now();
    if (type_ == Type::kReference)
      value.l = current_env()->NewGlobalRef(LocalRef<jobject>(current_env(), value.l));
    return value;
  }

  void release(jvalue value) const {
    if (type_ == Type::kReference && value.l != nullptr) current_env()->DeleteGlobalRef(value.l);
  }

  const Reference holder_;
  std::optional<compiler::Field> field_;
  const int index_;
  const Type type_;
  jvalue value_{};
};

jarray new_probe(JNIEnv* env, Type type) {
  switch (type) {
    case Type::kByte:
      return env->NewByteArray(kProbeElements);
    case Type::kShort:
      return env->NewShortArray(kProbeElements);
    case Type::kInt:
      return env->NewIntArray(kProbeElements);
    default:
      return env->NewLongArray(kProbeElements);
  }
}

/// Also shows that addresses are what they are taken for.
std::optional<std::size_t> find_header(JNIEnv* env, Type type) {
  const LocalRef<jarray> probe(env, unless_out_of_room(env, new_probe(env, type)));
  const std::span mark = std::as_bytes(std::span("Offload"));
  element_type(type).write(env, probe, 0, mark);
  std::array<std::byte, kLongestHeader + sizeof(jlong)> start{};
  for (int tries = 0; tries < kTriesToFindHeader; ++tries) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    auto* address = reinterpret_cast<std::byte*>(address_of(env, probe));
    auto* const found = read_native(address, start) && !may_be_in_file({address, 1})
                            ? std::ranges::search(start, mark).begin()
                            : start.end();
    if (found != start.end()) return found - start.begin();
  }
  return std::nullopt;
}

}  // namespace

std::uintptr_t address_of(JNIEnv* env, jobject object) {
  const LocalRef<jobject> local(env, env->NewLocalRef(object));
  return local == nullptr ? 0 : *reinterpret_cast<const volatile std::uintptr_t*>(local.get());
}

void JavaKeptHeap::examine_heap() {
  // These rewrite every reference to an object before the program can use it in its new place.
  const bool updates_references =
      std::ranges::any_of(std::array{"UseG1GC", "UseParallelGC", "UseSerialGC"}, is_flag_set);
  const std::string cure = "; use G1, Parallel or Serial";
  // No test can make a collector show every way in which it moves objects.
  obstacles_.for_graphs = updates_references
                              ? unless_jdk_is_known(current_env(), "moves objects")
                              : "this collector moves objects while the program runs" + cure;
  if (!updates_references && !is_flag_set("UseShenandoahGC")) {
    obstacles_.for_arrays = "writes to this collector's heap cannot be watched" + cure;
    return;
  }
  const std::optional<std::size_t> wide = find_header(current_env(), Type::kLong);
  const std::optional<std::size_t> narrow = find_header(current_env(), Type::kInt);
  wide_header_ = wide.value_or(0);
  narrow_header_ = narrow.value_or(0);
  if (!wide || !narrow) {
    obstacles_.for_arrays = obstacles_.for_graphs =
        "the heap is a file or shared memory, or the system refuses process_vm_readv; do without "
        "-XX:AllocateHeapAt and -XX:+UseLargePages";
  } else if (find_header(current_env(), Type::kShort) != narrow ||
             find_header(current_env(), Type::kByte) != narrow) {
    obstacles_.for_arrays = obstacles_.for_graphs =
        "this JVM lays out its arrays in an unknown way";
  }
}

const KeptHeap::Obstacles& JavaKeptHeap::obstacles() {
  std::call_once(examining_, [&] { examine_heap(); });
  return obstacles_;
}

std::uintptr_t JavaKeptHeap::address_of(Handle object) {
  return jvm::address_of(current_env(), object_of(object));
}

std::uintptr_t JavaKeptHeap::address_of_elements(Handle array, Type type) {
  return address_of(array) +
         (compiler::width(type) == sizeof(jlong) ? wide_header_ : narrow_header_);
}

void JavaKeptHeap::rehearse(bool with_addresses) {
  if (has_rehearsed_.exchange(true)) return;
  JNIEnv* env = current_env();
  const MethodFinder rehearsal(env, "dev/offload/internal/heap/Rehearsal");
  auto* const start =
      unless_out_of_room(env, env->GetStaticMethodID(rehearsal.type(), "startKeeping", "(Z)V"));
  env->CallStaticVoidMethod(rehearsal.type(), start, as_jboolean(with_addresses));
  drop_exception(env);
}

std::unique_ptr<Anchor> JavaKeptHeap::weak(Handle object) {
  return std::make_unique<Reference>(object_of(object), true);
}

std::unique_ptr<Anchor> JavaKeptHeap::strong(Handle object) {
  return std::make_unique<Reference>(object_of(object), false);
}

bool JavaKeptHeap::same(Handle one, Handle other) {
  return current_env()->IsSameObject(object_of(one), object_of(other)) == JNI_TRUE;
}

std::int32_t JavaKeptHeap::identity_hash(Handle object) {
  return JavaHeapReader(current_env(), {}).identity_hash(object);
}

int JavaKeptHeap::length(Handle array) { return current_env()->GetArrayLength(array_of(array)); }

Handle JavaKeptHeap::class_object(const compiler::Class& type) {
  return handle_of(weak_class(type));
}

bool JavaKeptHeap::is_instance(Handle object, Handle class_object) {
  JNIEnv* env = current_env();
  const LocalRef<jclass> type(env, env->NewLocalRef(object_of(class_object)));
  return type != nullptr && env->IsInstanceOf(object_of(object), type) == JNI_TRUE;
}

std::unique_ptr<HeapBytes> JavaKeptHeap::bytes_of(Handle array, Type type) {
  return std::make_unique<WholeArray>(array_of(array), type);
}

void JavaKeptHeap::read(Handle array, Type type, std::size_t offset, std::span<std::byte> to) {
  element_type(type).read(current_env(), array_of(array), offset, to);
}

void JavaKeptHeap::write(Handle array, Type type, std::size_t offset,
                         std::span<const std::byte> from) {
  element_type(type).write(current_env(), array_of(array), offset, from);
}

std::unique_ptr<SavedPlace> JavaKeptHeap::save(const HeapPlace& place) {
  return std::make_unique<JavaPlace>(place);
}

bool JavaKeptHeap::has_other_threads() { return jvm::has_other_threads(current_env()); }

void JavaKeptHeap::as_java_thread(const std::function<void()>& action) {
  while_attached("offload-sweep", action);
}

}  // namespace offload::jvm

#include "jvm/java_results.hpp"

#include <map>
#include <ranges>
#include <set>
#include <vector>

#include "jvm/java_heap_reader.hpp"
#include "jvm/jvm_classes.hpp"

namespace offload::jvm {
namespace {

using Failure = HeapAccess::Failure;

struct ResultsMethods {
  explicit ResultsMethods(JNIEnv* env)
      : find(env, "dev/offload/internal/heap/Results"),
        change(env, "java/util/ConcurrentModificationException") {}

  MethodFinder find;
  MethodFinder change;
  jmethodID constructor = find("<init>", "(Ldev/offload/internal/heap/Survey;[IIJJJ)V");
  jmethodID add_class = find("addClass", "(ILjava/lang/Class;I)V");
  jmethodID add_member = find("addMember", "(ILjava/lang/Class;Ljava/lang/String;II)V");
  jmethodID decode_into = find("decodeInto", "([Ljava/lang/Object;JJJ)V");
  jmethodID defer_runs = find("deferRuns", "(IJI)V");
  jmethodID defer_elements = find("deferElements", "([Ljava/lang/Object;JJJ)V");
  jmethodID defer_field =
      find("deferField", "(Ljava/lang/Object;Ljava/lang/Class;Ljava/lang/String;J)V");
  jmethodID seal = find("seal", "()I");
  jmethodID store = find("store", "(I)V");
};

const ResultsMethods& results_methods() {
  static const ResultsMethods found(current_env());
  return found;
}

jlong address_of(const std::byte* bytes) { return reinterpret_cast<jlong>(bytes); }

std::optional<Failure> failure_in(JNIEnv* env) {
  const LocalRef<jthrowable> thrown(env, env->ExceptionOccurred());
  if (!drop_exception(env)) return std::nullopt;
  return env->IsInstanceOf(thrown, results_methods().change.type()) == JNI_TRUE ? Failure::kChanged
                                                                                : Failure::kNoRoom;
}

/// In the order of their addresses, as Survey.addressOfOwner numbers them.
jintArray owners_of(JNIEnv* env, const HeapWalk& walk) {
  std::vector<std::optional<jint>> by_object(walk.found().size());
  for (std::size_t index = 0; index < by_object.size(); ++index) {
    const FoundObject& found = walk.found()[index];
    const bool is_guest = walk.image().objects[index].is_kept;
    if (found.part && (found.handle == nullptr || is_guest))
      by_object[index] = static_cast<jint>(*found.part);
  }
  for (jint number = 0; const std::size_t index : walk.known()) {
    const HeapImage::Object& object = walk.image().objects[index];
    const bool is_in_guest = object.is_kept && object.kind != HeapImage::Kind::kArray;
    if (walk.found()[index].escapes && !is_in_guest) by_object[index] = ~number;
    ++number;
  }
  std::multimap<const char*, jint> by_address;
  for (std::size_t index = 0; const std::optional<jint> owner : by_object) {
    if (owner) by_address.emplace(walk.image().reference_to(index).data, *owner);
    ++index;
  }
  const auto in_order = std::views::values(by_address);
  const std::vector<jint> owners(in_order.begin(), in_order.end());
  const auto length = static_cast<jsize>(owners.size());
  jintArray array = unless_out_of_room(env, env->NewIntArray(length));
  env->SetIntArrayRegion(array, 0, length, owners.data());
  return unless_out_of_room(env, array);
}

}  // namespace

JavaResults::JavaResults(JNIEnv* env, const HeapWalk& walk, const JavaSurvey& survey,
                         DevicePointer on_card, std::span<const std::byte> made)
    : env_(env),
      results_(env,
               env->NewObject(results_methods().find.type(), results_methods().constructor,
                              survey.object(), LocalRef<jintArray>(env, owners_of(env, walk)).get(),
                              jint{1} << java::kClassBits, address_of(on_card),
                              address_of(made.data()), static_cast<jlong>(made.size()))) {
  std::set<int> described;
  for (const compiler::Node& node : walk.graph().nodes()) {
    if (node.is_result() && described.insert(node.class_id).second) describe(node);
  }
}

void JavaResults::describe(const compiler::Node& made) {
  const LocalRef<jclass> type(env_, env_->NewLocalRef(weak_class(*made.type)));
  if (type == nullptr) return;
  call_with_room(env_, results_, results_methods().add_class, made.class_id, type.get(),
                 static_cast<jint>(compiler::width(made.element_type)));
  for (const compiler::Slot& slot : made.fields) {
    const LocalRef<jstring> name(
        env_, unless_out_of_room(env_, env_->NewStringUTF(slot.field->name.c_str())));
    call_with_room(env_, results_, results_methods().add_member, made.class_id,
                   weak_class(*slot.field->owner), name.get(),
                   static_cast<jint>(slot.offset.value_or(0)),
                   static_cast<jint>(compiler::width(slot.field->type())));
  }
}

std::optional<Failure> JavaResults::decode_into(jobject array, std::size_t offset,
                                                std::span<const std::byte> references) noexcept {
  JNIEnv* env = current_env();
  env->CallVoidMethod(results_, results_methods().decode_into, array, static_cast<jlong>(offset),
                      static_cast<jlong>(references.size()), address_of(references.data()));
  return failure_in(env);
}

std::optional<Failure> JavaResults::defer(const FoundObject& object,
                                          std::span<const HeapAccess::Run> runs) noexcept {
  JNIEnv* env = current_env();
  if (object.part) {
    const RunsForJava written(runs);
    env->CallVoidMethod(results_, results_methods().defer_runs, static_cast<jint>(*object.part),
                        written.address(), written.count());
    return failure_in(env);
  }
  std::optional<Failure> failure;
  const auto defer_field = [&](const compiler::Field& field, const std::byte* value) {
    if (field.type() != compiler::Type::kReference || failure) return;
    const LocalRef<jstring> name(env, env->NewStringUTF(field.name.c_str()));
    if (name != nullptr) {
      env->CallVoidMethod(results_, results_methods().defer_field, object_of(object.handle),
                          weak_class(*field.owner), name.get(), address_of(value));
    }
    failure = failure_in(env);
  };
  for (const HeapAccess::Run& run : runs) {
    object.for_each_field_in(run, defer_field);
    if (!object.node->is_array() || failure) continue;
    env->CallVoidMethod(results_, results_methods().defer_elements, object_of(object.handle),
                        static_cast<jlong>(run.offset), static_cast<jlong>(run.bytes.size()),
                        address_of(run.bytes.data()));
    failure = failure_in(env);
  }
  return failure;
}

std::size_t JavaResults::seal() {
  return static_cast<std::size_t>(
      unless_out_of_room(env_, env_->CallIntMethod(results_, results_methods().seal)));
}

void JavaResults::store(std::size_t batch) noexcept {
  JNIEnv* env = current_env();
  env->CallVoidMethod(results_, results_methods().store, static_cast<jint>(batch));
  drop_exception(env);
}

}  // namespace offload::jvm

#include "jvm/jvm_classes.hpp"

#include <algorithm>
#include <new>
#include <span>
#include <utility>

#include "compiler/classfile/call_sites.hpp"
#include "device/large_stack.hpp"
#include "jvm/bootstraps.hpp"
#include "jvm/java_fields.hpp"
#include "jvm/java_heap_reader.hpp"
#include "jvm/java_vm.hpp"
#include "jvm/jvm_math.hpp"
#include "jvm/new_jdk.hpp"
#include "jvm/vm_death.hpp"

namespace offload::jvm {
namespace {

using compiler::Type;
using compiler::Unsupported;

constexpr std::string_view kLambdaMark = "$$Lambda";

/// Memory that JVMTI allocates for a result.
template <class T>
class Result : Immovable {
 public:
  Result() = default;
  ~Result() { tools_.Deallocate(reinterpret_cast<unsigned char*>(data)); }

  [[nodiscard]] std::span<T> items() const { return {data, static_cast<std::size_t>(count)}; }

  T* data = nullptr;
  jint count = 0;

 private:
  jvmtiEnv& tools_ = jvmti();  // It may refuse, which the destructor must not.
};

void check(jvmtiError error) {
  if (error == JVMTI_ERROR_OUT_OF_MEMORY) throw std::bad_alloc();
  if (error != JVMTI_ERROR_NONE) {
    throw compiler::Refusal("the JVM does not show a class (JVMTI error " + std::to_string(error) +
                            ")");
  }
}

/// The compiler may run on a thread of its own. The JVM is asked from the calling one all the same,
/// which may hold a class loader's lock.
template <class T, class Question>
const T& ask_once(std::optional<T>& known, const Question& question) {
  if (!known) known = ask_caller(question);
  return *known;
}

/// Members of java.lang.Class.
struct Reflection {
  jclass type;
  jmethodID for_name;
  jmethodID declared_constructors;
  jmethodID declared_fields;
  /// HotSpot counts redefinitions for its reflection cache.
  jfieldID redefinitions;
};

const Reflection& reflection(JNIEnv* env) {
  static const Reflection members = [&] {
    const LocalRef<jclass> type(env, checked(env, env->FindClass("java/lang/Class")));
    const Reflection found{
        static_cast<jclass>(env->NewGlobalRef(type)),
        checked(env, env->GetStaticMethodID(
                         type, "forName",
                         "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;")),
        checked(env, env->GetMethodID(type, "getDeclaredConstructors",
                                      "()[Ljava/lang/reflect/Constructor;")),
        checked(env, env->GetMethodID(type, "getDeclaredFields", "()[Ljava/lang/reflect/Field;")),
        env->GetFieldID(type, "classRedefinedCount", "I")};
    env->ExceptionClear();
    return found;
  }();
  if (members.redefinitions == nullptr)
    throw compiler::Refusal("this JVM does not count redefinitions");
  return members;
}

/// The JVM will meet the same trouble, if it takes that path.
void unsupported_if_thrown(JNIEnv* env, const std::string& class_name) {
  if (env->ExceptionCheck() == JNI_FALSE) return;
  env->ExceptionClear();
  throw Unsupported("a use of " + compiler::dotted(class_name) +
                    ", which cannot be loaded or linked,");
}

[[noreturn]] void refuse_as_new(const std::string& class_name) {
  throw Unsupported("its first use of " + compiler::dotted(class_name));
}

/// What tells of a class loader without running the user's code.
struct Loaders {
  explicit Loaders(JNIEnv* env)
      : find_loaded(MethodFinder(env, "java/lang/ClassLoader")(
            "findLoadedClass0", "(Ljava/lang/String;)Ljava/lang/Class;")),
        builtin(MethodFinder(env, "jdk/internal/loader/BuiltinClassLoader").type()) {}

  jmethodID find_loaded;
  jclass builtin;
};

Type find_resident_elements(JNIEnv* env, jclass type, std::string_view name) {
  constexpr std::string_view kPrefix = "dev/offload/DeviceArray$Of";
  if (!name.starts_with(kPrefix)) return Type::kVoid;
  // Another class loader's copy of Offload has arrays of its own.
  const LocalRef<jclass> ours(env, checked(env, env->FindClass("dev/offload/DeviceArray")));
  if (env->IsAssignableFrom(type, ours) == JNI_FALSE) return Type::kVoid;
  return name.ends_with("Long") ? Type::kLong : compiler::type_of(name.substr(kPrefix.size()));
}

/// A record's generated methods are given its class, and then the names of its components.
bool are_of_record(std::span<const compiler::BootstrapArgument> arguments, std::string_view owner) {
  using Kind = compiler::BootstrapArgument::Kind;
  return arguments.size() >= 2 && arguments[0].kind == Kind::kClass && arguments[0].type == owner &&
         arguments[1].kind == Kind::kString;
}

template <class Member, class Id, class Describe>
std::vector<Member> members_of(compiler::Class& owner, std::span<Id> ids,
                               const Describe& describe) {
  std::vector<Member> members;
  members.reserve(ids.size());
  for (const Id id : ids) {
    Result<char> name;
    Result<char> descriptor;
    jint modifiers = 0;
    describe(id, &name.data, &descriptor.data, &modifiers);
    members.push_back({{&owner, name.data, descriptor.data, static_cast<unsigned>(modifiers), id}});
  }
  return members;
}

}  // namespace

jint count_redefinitions(JNIEnv* env, jclass type) {
  return env->GetIntField(type, reflection(env).redefinitions);
}

jvmtiEnv* new_jvmti(JNIEnv* env, const jvmtiCapabilities& wanted) {
  JavaVM* vm = nullptr;
  void* found = nullptr;
  env->GetJavaVM(&vm);
  if (vm->GetEnv(&found, JVMTI_VERSION_11) != JNI_OK) return nullptr;
  auto* tools = static_cast<jvmtiEnv*>(found);
  return tools->AddCapabilities(&wanted) == JVMTI_ERROR_NONE ? tools : nullptr;
}

jvmtiEnv& jvmti() {
  static jvmtiEnv* const tools = [] {
    close_gate_at_vm_death();  // What is translated goes on to be compiled.
    jvmtiCapabilities wanted{};
    wanted.can_get_bytecodes = 1;
    wanted.can_get_constant_pool = 1;
    wanted.can_get_line_numbers = 1;
    wanted.can_get_source_file_name = 1;
    return new_jvmti(current_env(), wanted);
  }();
  if (tools == nullptr)
    throw compiler::Refusal("this JVM does not show its bytecode through JVMTI");
  return *tools;
}

JvmClass::JvmClass(JvmClasses& classes, jclass type, std::string signature)
    : classes_(classes), name_(std::move(signature)) {
  JNIEnv* env = current_env();
  if (name_.starts_with('L')) {
    // What follows a dot is an address, and what follows the mark a serial number. Both would
    // make a kernel's source differ from one run to the next.
    hidden_ = name_.find('.') != std::string::npos;
    const std::size_t mark = hidden_ ? name_.find(kLambdaMark) : std::string::npos;
    name_.resize(mark != std::string::npos ? mark + kLambdaMark.size() : name_.find_first_of(".;"));
    name_.erase(0, 1);
  }
  resident_elements_ = find_resident_elements(env, type, name_);
  weak_ = static_cast<jclass>(env->NewWeakGlobalRef(type));
  strong_ = classes.is_passive_ ? weak_ : static_cast<jclass>(env->NewGlobalRef(type));
  if (strong_ == nullptr || weak_ == nullptr) throw std::bad_alloc();
}

JvmClass::~JvmClass() {
  if (strong_ != nullptr && strong_ != weak_) current_env()->DeleteGlobalRef(strong_);
  current_env()->DeleteWeakGlobalRef(weak_);
}

std::string JvmClass::source_file() {
  return ask_once(source_file_, [&]() -> std::string {
    Result<char> file;
    return jvmti().GetSourceFileName(strong_, &file.data) == JVMTI_ERROR_NONE ? file.data
                                                                              : "Unknown Source";
  });
}

bool JvmClass::is_interface() {
  return ask_once(is_interface_, [&] {
    jboolean interface = JNI_FALSE;
    check(jvmti().IsInterface(strong_, &interface));
    return interface == JNI_TRUE;
  });
}

bool JvmClass::is_initialised() {
  if (known_initialised_) return true;
  return known_initialised_ = ask_caller([&] {
           const LocalRef<jclass> type(current_env(), current_env()->NewLocalRef(weak_));
           jint status = 0;
           jvmti().GetClassStatus(type, &status);
           return (status & (JVMTI_CLASS_STATUS_INITIALIZED | JVMTI_CLASS_STATUS_ARRAY)) != 0;
         });
}

bool JvmClass::is_subtype_of(Class& other) {
  if (compiler::is_synthetic(other)) return false;
  return &other == this || ask_once(is_subtype_[&other], [&] {
    return current_env()->IsAssignableFrom(strong_, static_cast<JvmClass&>(other).strong_) ==
           JNI_TRUE;
  });
}

compiler::Class* JvmClass::superclass() {
  return ask_once(superclass_, [&]() -> Class* {
    const LocalRef<jclass> found(current_env(), current_env()->GetSuperclass(strong_));
    return found == nullptr ? nullptr : &classes_.of(found);
  });
}

/// JVMTI shows the members of linked classes only. Reflection links a class, and stops there.
void JvmClass::link() {
  jint status = 0;
  check(jvmti().GetClassStatus(strong_, &status));
  if ((status & (JVMTI_CLASS_STATUS_PREPARED | JVMTI_CLASS_STATUS_ARRAY)) != 0) return;
  if (classes_.is_passive_) refuse_as_new(name_);
  JNIEnv* env = current_env();
  const LocalRef<jobject> unused(
      env, env->CallObjectMethod(strong_, is_interface() ? reflection(env).declared_fields
                                                         : reflection(env).declared_constructors));
  unsupported_if_thrown(env, name_);
}

std::vector<compiler::Class*> JvmClass::interfaces() {
  return ask_once(interfaces_, [&] {
    link();
    Result<jclass> found;
    check(jvmti().GetImplementedInterfaces(strong_, &found.count, &found.data));
    std::vector<Class*> all;
    for (jclass interface : found.items())
      all.push_back(&classes_.of(LocalRef<jclass>(current_env(), interface)));
    return all;
  });
}

const std::vector<compiler::Field>& JvmClass::fields() {
  return ask_once(fields_, [&] {
    link();
    Result<jfieldID> ids;
    check(jvmti().GetClassFields(strong_, &ids.count, &ids.data));
    return members_of<compiler::Field>(
        *this, ids.items(), [&](jfieldID id, char** name, char** descriptor, jint* modifiers) {
          check(jvmti().GetFieldName(strong_, id, name, descriptor, nullptr));
          check(jvmti().GetFieldModifiers(strong_, id, modifiers));
        });
  });
}

const std::vector<compiler::Method>& JvmClass::methods() {
  return ask_once(methods_, [&] {
    link();
    Result<jmethodID> ids;
    check(jvmti().GetClassMethods(strong_, &ids.count, &ids.data));
    return members_of<compiler::Method>(
        *this, ids.items(), [&](jmethodID id, char** name, char** descriptor, jint* modifiers) {
          check(jvmti().GetMethodName(id, name, descriptor, nullptr));
          check(jvmti().GetMethodModifiers(id, modifiers));
        });
  });
}

void JvmClass::note_code_read() {
  if (redefinitions_) return;
  redefinitions_ = count_redefinitions(current_env(), strong_);
  classes_.with_code_read_.push_back(this);
}

std::vector<std::uint8_t> JvmClass::constant_pool() {
  return ask_caller([&]() -> std::vector<std::uint8_t> {
    note_code_read();
    Result<unsigned char> bytes;
    jint entries = 0;
    check(jvmti().GetConstantPool(strong_, &entries, &bytes.count, &bytes.data));
    return {bytes.items().begin(), bytes.items().end()};
  });
}

compiler::MethodBody JvmClass::body(const compiler::Method& method) {
  return ask_caller([&] {
    if (!classes_.is_passive_) require_self_test(current_env(), name_);
    note_code_read();
    auto* id = static_cast<jmethodID>(method.id);
    Result<unsigned char> bytes;
    check(jvmti().GetBytecodes(id, &bytes.count, &bytes.data));
    compiler::MethodBody body{{bytes.items().begin(), bytes.items().end()}, {}};
    Result<jvmtiLineNumberEntry> lines;
    if (jvmti().GetLineNumberTable(id, &lines.count, &lines.data) == JVMTI_ERROR_NONE) {
      for (const auto& [offset, line] : lines.items()) body.lines[static_cast<int>(offset)] = line;
    }
    return body;
  });
}

std::vector<compiler::BootstrapArgument> JvmClass::bootstrap_arguments(int index) {
  return ask_caller([&] {
    JNIEnv* env = current_env();
    const bool may_load = !classes_.is_passive_ || LocalRef<jobject>(env, loader()) == nullptr;
    auto arguments = jvm::bootstrap_arguments(env, strong_, index, may_load);
    if (!classes_.is_passive_ && are_of_record(arguments, name_))
      require_self_test(env, "java/lang/runtime/ObjectMethods");
    return arguments;
  });
}

std::int64_t JvmClass::static_value(const compiler::Field& field) {
  return ask_once(static_values_[&field], [&]() -> std::int64_t {
    const jvalue value = get_field(current_env(), strong_, field);
    switch (field.type()) {
      case Type::kByte:
        return value.b;
      case Type::kShort:
        return value.s;
      case Type::kInt:
        return value.i;
      default:
        return value.j;
    }
  });
}

const compiler::MachineCode* JvmClass::machine_code(const compiler::Method& method) {
  return ask_caller([&] { return math_machine_code(current_env(), strong_, method); });
}

jclass JvmClass::for_name(JNIEnv* env, const std::string& name, bool initialise) const {
  // The substitutes are Offload's own, whichever class needs them.
  const bool is_ours = name.starts_with(compiler::kSubstitutes);
  const LocalRef<jclass> type(
      env, is_ours ? env->FindClass("dev/offload/DeviceArray") : env->NewLocalRef(weak_));
  if (is_ours && type == nullptr) return nullptr;
  jobject found_loader = nullptr;
  check(jvmti().GetClassLoader(type, &found_loader));
  const LocalRef<jobject> loader(env, found_loader);
  const LocalRef<jobject> text(env, env->NewStringUTF(compiler::dotted(name).c_str()));
  if (text == nullptr) return nullptr;
  const Reflection& members = reflection(env);
  return static_cast<jclass>(env->CallStaticObjectMethod(members.type, members.for_name, text.get(),
                                                         as_jboolean(initialise), loader.get()));
}

jobject JvmClass::loader() const {
  jobject found = nullptr;
  check(jvmti().GetClassLoader(strong_, &found));
  return found;
}

jclass JvmClass::find_loaded(JNIEnv* env, const std::string& name) const {
  static const Loaders loaders(env);
  const LocalRef<jobject> own(env, loader());
  const std::string_view element = std::string_view(name).substr(name.find_first_not_of('['));
  const bool is_array = name.starts_with('[');
  if (own == nullptr || (is_array && !element.starts_with('L'))) return for_name(env, name, false);
  const std::string wanted = is_array ? compiler::class_name_in(element) : name;
  const LocalRef<jobject> text(
      env, unless_out_of_room(env, env->NewStringUTF(compiler::dotted(wanted).c_str())));
  const LocalRef<jclass> found(
      env, unless_out_of_room(env, env->CallObjectMethod(own, loaders.find_loaded, text.get())));
  // The JVM asks no loader for an array of a class that it knows.
  if (found != nullptr)
    return is_array ? for_name(env, name, false) : static_cast<jclass>(env->NewLocalRef(found));
  const bool is_jdks =
      wanted == "java/lang/Object" ||
      (wanted.starts_with("java/") && env->IsInstanceOf(own, loaders.builtin) == JNI_TRUE);
  if (!is_jdks) refuse_as_new(wanted);
  return classes_.of(reflection(env).type).for_name(env, name, false);
}

compiler::Class& JvmClass::resolve(const std::string& name) {
  // No loader knows a hidden class, and its pool spells its name with a suffix.
  if (hidden_ && name.starts_with(name_) &&
      (name.size() == name_.size() || name[name_.size()] == '+' || name_.ends_with(kLambdaMark))) {
    return *this;
  }
  return *ask_once(resolved_[name], [&]() -> Class* {
    JNIEnv* env = current_env();
    const LocalRef<jclass> found(
        env, classes_.is_passive_ ? find_loaded(env, name) : for_name(env, name, false));
    unsupported_if_thrown(env, name);
    return &classes_.of(found);
  });
}

JvmClass& JvmClasses::of(jclass type) {
  Result<char> signature;
  check(jvmti().GetClassSignature(type, &signature.data, nullptr));
  const auto [first, last] = by_signature_.equal_range(signature.data);
  for (auto known = first; known != last; ++known) {
    if (current_env()->IsSameObject(known->second->weak(), type) == JNI_TRUE) return *known->second;
  }
  return *by_signature_
              .emplace(signature.data, std::make_unique<JvmClass>(*this, type, signature.data))
              ->second;
}

compiler::Class& JvmClasses::class_of(Handle object) {
  JNIEnv* env = current_env();
  require_known_layout(env);
  return of(LocalRef<jclass>(env, env->GetObjectClass(object_of(object))));
}

void JvmClasses::let_go() {
  for (const auto& [signature, type] : by_signature_) {
    current_env()->DeleteGlobalRef(std::exchange(type->strong_, nullptr));
  }
}

void JvmClasses::initialise(const compiler::Class& type, bool ignore_error) const {
  JNIEnv* env = current_env();
  const LocalRef<jclass> unused(
      env, static_cast<const JvmClass&>(type).for_name(env, type.name(), true));
  if (ignore_error) env->ExceptionClear();
  if (env->ExceptionCheck() == JNI_TRUE) throw InitialiserThrew();
}

bool JvmClasses::have_changed() const {
  JNIEnv* env = current_env();
  return std::ranges::any_of(with_code_read_, [&](const JvmClass* known) {
    const LocalRef<jclass> type(env, env->NewLocalRef(known->weak()));
    return type == nullptr || count_redefinitions(env, type) != known->redefinitions_;
  });
}

}  // namespace offload::jvm

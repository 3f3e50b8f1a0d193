#include "jvm/jvm_math.hpp"

#include <strings.h>

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "device/host_os.hpp"
#include "jvm/java_vm.hpp"
#include "jvm/jvm_classes.hpp"
#include "math/lifter.hpp"
#include "math/routine_writer.hpp"
#include "math/trial.hpp"

namespace offload::jvm {
namespace {

using math::ProcessMemory;

struct Stub {
  std::string name;
  ProcessMemory::Bytes code;
};

std::vector<Stub> list_stubs() {
  // Meanwhile other threads report what they generate, and those must add nothing.
  thread_local std::vector<Stub>* found = nullptr;
  jvmtiEventCallbacks callbacks{};
  callbacks.DynamicCodeGenerated = [](jvmtiEnv* /*unused*/, const char* name, const void* start,
                                      jint length) {
    if (found == nullptr) return;
    found->push_back(
        {name, {static_cast<const std::uint8_t*>(start), static_cast<std::size_t>(length)}});
  };
  std::vector<Stub> stubs;
  found = &stubs;
  jvmtiEnv& tools = jvmti();
  tools.SetEventCallbacks(&callbacks, sizeof callbacks);
  tools.SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_DYNAMIC_CODE_GENERATED, nullptr);
  tools.GenerateEvents(JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
  tools.SetEventNotificationMode(JVMTI_DISABLE, JVMTI_EVENT_DYNAMIC_CODE_GENERATED, nullptr);
  found = nullptr;
  return stubs;
}

/// HotSpot 17 calls one libmExp, and 25 dexp. Empty if there is none.
ProcessMemory::Bytes stub_for(const std::string& function) {
  static const auto& stubs = *new std::vector(list_stubs());
  for (const Stub& stub : stubs) {
    if (stub.name == "d" + function ||
        strcasecmp(stub.name.c_str(), ("libm" + function).c_str()) == 0) {
      return stub.code;
    }
  }
  return {};
}

/// Before JDK 21, most of StrictMath is fdlibm, in the JDK's own library.
std::uintptr_t native_function(const std::string& function) {
  try {
    const os::SharedLibrary library("libjava.so");
    return reinterpret_cast<std::uintptr_t>(
        library.function<void()>(("Java_java_lang_StrictMath_" + function).c_str()));
  } catch (const std::runtime_error& error) {
    throw math::Untranslated(error.what());
  }
}

math::RealFunction on_jvm(JNIEnv* env, jclass owner, const compiler::Method& method) {
  jmethodID id = unless_out_of_room(
      env, env->GetStaticMethodID(owner, method.name.c_str(), method.descriptor.c_str()));
  return [=](double x, double y) {
    return unless_out_of_room(env, env->CallStaticDoubleMethod(owner, id, x, y));
  };
}

/// Nothing where the bytecode tells the truth. Throws math::Untranslated.
std::optional<compiler::MachineCode> find_out(JNIEnv* env, jclass owner,
                                              const compiler::Method& method) {
  const bool is_strict = method.owner->name() == "java/lang/StrictMath";
  if (is_strict && !method.is(compiler::kNative)) return std::nullopt;
  const math::RealFunction original = on_jvm(env, owner, method);
  const ProcessMemory::Bytes stub = is_strict ? ProcessMemory::Bytes() : stub_for(method.name);
  if (!is_strict && stub.empty()) {
    const LocalRef<jclass> strict(env,
                                  unless_out_of_room(env, env->FindClass("java/lang/StrictMath")));
    if (math::agree(original, on_jvm(env, strict, method))) return std::nullopt;
    throw math::Untranslated("it was not found");
  }
  const std::uintptr_t entry =
      is_strict ? native_function(method.name) : reinterpret_cast<std::uintptr_t>(stub.data());
  ProcessMemory memory;
  memory.add(stub);
  math::Routine routine = math::lift(memory, entry);
  math::try_out(routine, memory, original);
  const std::string name = (is_strict ? "strict_" : "math_") + method.name;
  return compiler::MachineCode{"machine::" + name, math::write_routine(routine, name)};
}

struct Finding {
  std::optional<compiler::MachineCode> code{};
  std::string obstacle{};
};

}  // namespace

const compiler::MachineCode* math_machine_code(JNIEnv* env, jclass owner,
                                               const compiler::Method& method) {
  static auto& mutex = *new std::mutex;
  static auto& findings = *new std::map<std::string, Finding>;
  const std::string name = compiler::dotted(method.owner->name()) + "." + method.name;

  std::unique_lock lock(mutex);
  if (!findings.contains(name)) {
    // Not under the lock, since the JVM may load classes.
    lock.unlock();
    Finding finding;
    try {
      finding.code = find_out(env, owner, method);
    } catch (const math::Untranslated& error) {
      finding.obstacle = error.what();
    }
    lock.lock();
    findings.try_emplace(name, std::move(finding));
  }
  const Finding& finding = findings.at(name);
  if (!finding.obstacle.empty()) {
    throw compiler::Unsupported("a call of " + name + ", whose machine code in this JVM cannot " +
                                "be translated (" + finding.obstacle + "),");
  }
  return finding.code ? &*finding.code : nullptr;
}

}  // namespace offload::jvm

// The compiler's view of the JVM's classes, through JVMTI.
#pragma once

#include <jni.h>
#include <jvmti.h>

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/classes.hpp"
#include "heap/class_set.hpp"
#include "jvm/java_vm.hpp"

namespace offload::jvm {

/// Throws compiler::Refusal if this JVM does not show its bytecode.
jvmtiEnv& jvmti();
/// One with events of its own. Null if this JVM has none with those capabilities.
jvmtiEnv* new_jvmti(JNIEnv* env, const jvmtiCapabilities& wanted);
/// How often the class has been redefined. Throws compiler::Refusal.
jint count_redefinitions(JNIEnv* env, jclass type);

/// The pending exception is the application's own, from a static initialiser.
struct InitialiserThrew : PendingJavaException {};

class JvmClasses;

class JvmClass final : public compiler::Class {
 public:
  JvmClass(JvmClasses& classes, jclass type, std::string signature);
  ~JvmClass() override;

  /// It may have been cleared, once JvmClasses::let_go has been called.
  [[nodiscard]] jclass weak() const { return weak_; }

  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] int usual_id() const override {
    return static_cast<std::uint16_t>(std::hash<std::string>()(name_));
  }
  std::string source_file() override;
  bool is_interface() override;
  bool is_initialised() override;
  bool is_subtype_of(Class& other) override;
  [[nodiscard]] compiler::Type resident_elements() const override { return resident_elements_; }
  Class* superclass() override;
  std::vector<Class*> interfaces() override;
  const std::vector<compiler::Field>& fields() override;
  const std::vector<compiler::Method>& methods() override;
  std::vector<std::uint8_t> constant_pool() override;
  compiler::MethodBody body(const compiler::Method& method) override;

  std::vector<compiler::BootstrapArgument> bootstrap_arguments(int index) override;
  std::int64_t static_value(const compiler::Field& field) override;
  const compiler::MachineCode* machine_code(const compiler::Method& method) override;
  Class& resolve(const std::string& name) override;

 private:
  friend class JvmClasses;

  void link();
  void note_code_read();
  jclass for_name(JNIEnv* env, const std::string& name, bool initialise) const;
  jclass find_loaded(JNIEnv* env, const std::string& name) const;
  [[nodiscard]] jobject loader() const;

  JvmClasses& classes_;
  /// Among passive classes, the same as `weak_`.
  jclass strong_;
  jclass weak_;
  std::string name_;
  bool hidden_ = false;
  compiler::Type resident_elements_ = compiler::Type::kVoid;
  /// How often it had been redefined when its code was first read.
  std::optional<jint> redefinitions_;
  std::optional<std::vector<compiler::Field>> fields_;
  std::optional<std::vector<compiler::Method>> methods_;
  std::optional<std::string> source_file_;
  std::optional<bool> is_interface_;
  std::atomic<bool> known_initialised_;
  std::optional<Class*> superclass_;
  std::optional<std::vector<Class*>> interfaces_;
  std::map<const Class*, std::optional<bool>> is_subtype_;
  std::map<std::string, std::optional<Class*>> resolved_;
  std::map<const compiler::Field*, std::optional<std::int64_t>> static_values_;
};

inline jclass weak_class(const compiler::Class& type) {
  return static_cast<const JvmClass&>(type).weak();
}

/// Its thread must be attached.
class JvmClasses final : public ClassSet {
 public:
  /// Passive classes run no code of the user's, not even a class loader's: they find only what the
  /// JVM has found before. They are never kept loaded, so each may be used only while something
  /// else keeps it, and `let_go` is not for them.
  enum class Manner : std::uint8_t { kLoading, kPassive };

  explicit JvmClasses(Manner manner = Manner::kLoading) : is_passive_(manner == Manner::kPassive) {}

  JvmClass& of(jclass type);
  [[nodiscard]] std::size_t size() const { return by_signature_.size(); }

  compiler::Class& class_of(Handle object) override;
  void let_go() override;
  [[nodiscard]] bool have_changed() const override;
  /// Throws InitialiserThrew.
  void initialise(const compiler::Class& type, bool ignore_error) const override;

 private:
  const bool is_passive_;
  std::multimap<std::string, std::unique_ptr<JvmClass>> by_signature_;
  std::vector<const JvmClass*> with_code_read_;

  friend class JvmClass;
};

}  // namespace offload::jvm

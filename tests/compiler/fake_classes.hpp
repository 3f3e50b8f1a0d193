// Classes that a test defines, in place of a JVM's.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "compiler/classes.hpp"

namespace offload::compiler::test {

inline constexpr const char* kObject = "java/lang/Object";

struct ClassDefinition {
  struct Declaration {
    std::string name;
    std::string descriptor;
    unsigned modifiers = kPublic;
    MethodBody body{};
  };

  /// Empty for Object.
  std::string superclass = kObject;
  std::vector<std::string> interfaces{};
  bool is_interface = false;
  std::vector<Declaration> fields{};
  std::vector<Declaration> methods{};
  std::vector<std::uint8_t> constant_pool{};
  std::string source_file{};
};

class FakeClasses;

/// It counts as initialised unless it has an initialiser.
class FakeClass final : public Class {
 public:
  FakeClass(FakeClasses& classes, std::string name, ClassDefinition definition);

  [[nodiscard]] const std::string& name() const override { return name_; }
  std::string source_file() override { return definition_.source_file; }
  bool is_interface() override { return definition_.is_interface; }
  bool is_initialised() override;
  bool is_subtype_of(Class& other) override;
  [[nodiscard]] Type resident_elements() const override;
  Class* superclass() override;
  std::vector<Class*> interfaces() override;
  const std::vector<Field>& fields() override { return fields_; }
  const std::vector<Method>& methods() override { return methods_; }
  std::vector<std::uint8_t> constant_pool() override { return definition_.constant_pool; }
  MethodBody body(const Method& method) override { return *static_cast<MethodBody*>(method.id); }

  std::vector<BootstrapArgument> bootstrap_arguments(int /*index*/) override { return {}; }
  std::int64_t static_value(const Field& /*field*/) override { return 0; }
  const MachineCode* machine_code(const Method& method) override;
  Class& resolve(const std::string& name) override;

 private:
  FakeClasses& classes_;
  std::string name_;
  ClassDefinition definition_;
  std::vector<Field> fields_;
  std::vector<Method> methods_;
};

/// It knows Object, all arrays, and DeviceArrays by names such as "Device[I".
class FakeClasses : Immovable {
 public:
  using Loader = std::function<ClassDefinition(const std::string& name)>;

  /// Without a loader, any other class that has not been defined throws std::invalid_argument.
  explicit FakeClasses(Loader loader = {});

  Class& define(const std::string& name, const ClassDefinition& definition);
  Class& find(const std::string& name);

 private:
  Loader loader_;
  std::map<std::string, FakeClass> classes_;
};

}  // namespace offload::compiler::test

#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "compiler/classes.hpp"
#include "compiler/classfile/constant_pool.hpp"

namespace offload::compiler {

/// A class that the compiler writes, and the JVM never sees. It knows other classes by the names
/// that its host does.
class SyntheticClass final : public Class {
 public:
  SyntheticClass(Class& host, std::string name) : host_(host), name_(std::move(name)) {}

  void add_interface(const std::string& name) { interfaces_.push_back(&host_.resolve(name)); }
  void add_field(std::string name, std::string descriptor);
  void add_method(std::string name, std::string descriptor, unsigned modifiers,
                  std::vector<std::uint8_t> bytecode);

  // Each adds an entry to the constant pool, and returns its index.
  int class_entry(const std::string& name);
  int string_entry(const std::string& text);
  int int_entry(std::int32_t value);
  int member_entry(const ConstantPool::Reference& member);

  [[nodiscard]] const std::string& name() const override { return name_; }
  std::string source_file() override { return host_.source_file(); }
  bool is_interface() override { return false; }
  bool is_initialised() override { return true; }
  bool is_subtype_of(Class& other) override;
  [[nodiscard]] Type resident_elements() const override { return Type::kVoid; }
  Class* superclass() override { return &host_.resolve("java/lang/Object"); }
  std::vector<Class*> interfaces() override { return interfaces_; }
  const std::vector<Field>& fields() override { return fields_; }
  const std::vector<Method>& methods() override { return methods_; }
  std::vector<std::uint8_t> constant_pool() override { return pool_; }
  MethodBody body(const Method& method) override { return *static_cast<MethodBody*>(method.id); }
  // It has no invokedynamic, no static field and no function of Math.

  std::vector<BootstrapArgument> bootstrap_arguments(int /*index*/) override { return {}; }
  std::int64_t static_value(const Field& /*field*/) override { return 0; }
  const MachineCode* machine_code(const Method& /*method*/) override { return nullptr; }
  Class& resolve(const std::string& name) override {
    return name == name_ ? *this : host_.resolve(name);
  }

 private:
  int add_entry(ConstantPool::Tag tag, std::initializer_list<int> numbers);
  int text_entry(const std::string& text);

  Class& host_;
  const std::string name_;
  std::vector<Class*> interfaces_;
  std::vector<Field> fields_;
  std::vector<Method> methods_;
  std::deque<MethodBody> bodies_;
  std::vector<std::uint8_t> pool_;
  int entries_ = 0;
};

inline bool is_synthetic(const Class& type) {
  return dynamic_cast<const SyntheticClass*>(&type) != nullptr;
}

/// As a class file has its numbers of two bytes.
void append_short(std::vector<std::uint8_t>& bytes, int number);

}  // namespace offload::compiler

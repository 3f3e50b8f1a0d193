// The JVM's rules for finding members (JVMS 5.4) and for initialising classes (5.5).
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "compiler/classes.hpp"
#include "compiler/classfile/constant_pool.hpp"
#include "compiler/classfile/control_flow.hpp"

namespace offload::compiler {

/// Whatever would be a linkage error on the JVM throws Unsupported.
class Linker {
 public:
  const ConstantPool& pool(Class& type);
  const ControlFlow& code(const Method& method);

  Class& class_at(Class& user, int index);
  const Field& field_at(Class& user, int index);
  const Method& method_at(Class& user, int index);
  /// The static method that takes the place of an invokedynamic.
  const Method& call_site_at(Class& user, int index);

 private:
  std::map<Class*, ConstantPool> pools_;
  std::map<const Method*, ControlFlow> code_;
  std::map<std::pair<Class*, int>, std::unique_ptr<Class>> call_sites_;
};

/// Of the class or a superclass, by its name alone, or null.
const Field* field_named(Class& type, std::string_view name);

const Method& find_method(Class& type, const std::string& name, const std::string& descriptor);

/// The method that a virtual or interface call of `resolved` runs on a `receiver`.
const Method& select_method(Class& receiver, const Method& resolved);

/// Whether a use of the class would first run a static initialiser. Initialising a class that has
/// none changes nothing that a program can see.
bool awaits_initialiser(Class& type);

/// Such as "java.util.List.size".
std::string full_name(const Member& member);
/// As in a stack trace. A line of 0 is left out.
std::string location(const Method& method, int line);

}  // namespace offload::compiler

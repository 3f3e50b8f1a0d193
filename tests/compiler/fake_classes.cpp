#include "fake_classes.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace offload::compiler::test {
namespace {

constexpr std::string_view kDeviceArrayPrefix = "Device[";

}  // namespace

FakeClass::FakeClass(FakeClasses& classes, std::string name, ClassDefinition definition)
    : classes_(classes), name_(std::move(name)), definition_(std::move(definition)) {
  for (const auto& field : definition_.fields) {
    fields_.push_back({{this, field.name, field.descriptor, field.modifiers, nullptr}});
  }
  for (auto& method : definition_.methods) {
    methods_.push_back({{this, method.name, method.descriptor, method.modifiers, &method.body}});
  }
}

bool FakeClass::is_initialised() {
  return std::ranges::find(methods_, "<clinit>", &Method::name) == methods_.end();
}

bool FakeClass::is_subtype_of(Class& other) {
  const auto leads_there = [&](Class* above) {
    return above != nullptr && above->is_subtype_of(other);
  };
  return this == &other || leads_there(superclass()) ||
         std::ranges::any_of(interfaces(), leads_there);
}

Type FakeClass::resident_elements() const {
  return name_.starts_with(kDeviceArrayPrefix) ? type_of(name_.substr(kDeviceArrayPrefix.size()))
                                               : Type::kVoid;
}

Class* FakeClass::superclass() {
  return definition_.superclass.empty() ? nullptr : &resolve(definition_.superclass);
}

std::vector<Class*> FakeClass::interfaces() {
  std::vector<Class*> all;
  for (const std::string& name : definition_.interfaces) all.push_back(&resolve(name));
  return all;
}

const MachineCode* FakeClass::machine_code(const Method& method) {
  static const MachineCode exponential{"fake_exp", "// The source of fake_exp."};
  return method.name == "exp" ? &exponential : nullptr;
}

Class& FakeClass::resolve(const std::string& name) { return classes_.find(name); }

FakeClasses::FakeClasses(Loader loader) : loader_(std::move(loader)) {
  define(kObject, {.superclass = "",
                   .methods = {{"<init>", "()V"},
                               {"clone", "()Ljava/lang/Object;", kProtected | kNative},
                               {"hashCode", "()I", kPublic | kNative}}});
}

Class& FakeClasses::define(const std::string& name, const ClassDefinition& definition) {
  return classes_.try_emplace(name, *this, name, definition).first->second;
}

Class& FakeClasses::find(const std::string& name) {
  if (const auto known = classes_.find(name); known != classes_.end()) return known->second;
  if (name.starts_with('[') || name.starts_with(kDeviceArrayPrefix)) return define(name, {});
  if (!loader_) throw std::invalid_argument("there is no class " + name);
  return define(name, loader_(name));
}

}  // namespace offload::compiler::test

#include "compiler/classfile/linker.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

#include "compiler/classfile/call_sites.hpp"

namespace offload::compiler {
namespace {

template <class T>
const T* declared(const std::vector<T>& members, std::string_view name,
                  std::string_view descriptor) {
  const auto found = std::ranges::find_if(members, [&](const T& member) {
    return member.name == name && member.descriptor == descriptor;
  });
  return found == members.end() ? nullptr : &*found;
}

void add_interfaces(Class& type, std::vector<Class*>& found) {
  for (Class* interface : type.interfaces()) {
    if (std::ranges::find(found, interface) != found.end()) continue;
    found.push_back(interface);
    add_interfaces(*interface, found);
  }
}

std::vector<Class*> all_interfaces(Class& type) {
  std::vector<Class*> found;
  for (Class* step = &type; step != nullptr; step = step->superclass()) {
    add_interfaces(*step, found);
  }
  return found;
}

/// The one most specific default method, or else an abstract one.
const Method& inherited_from_interfaces(Class& type, const std::string& name,
                                        const std::string& descriptor) {
  std::vector<const Method*> candidates;
  for (Class* interface : all_interfaces(type)) {
    const Method* method = declared(interface->methods(), name, descriptor);
    if (method != nullptr && !method->is(kStatic | kPrivate)) candidates.push_back(method);
  }
  std::vector<const Method*> defaults;
  const Method* abstract = nullptr;
  for (const Method* method : candidates) {
    const auto overrides = [&](const Method* other) {
      return other != method && other->owner->is_subtype_of(*method->owner);
    };
    if (std::ranges::any_of(candidates, overrides)) continue;
    if (method->is(kAbstract)) {
      abstract = method;
    } else {
      defaults.push_back(method);
    }
  }
  if (defaults.size() == 1) return *defaults.front();
  if (abstract != nullptr) return *abstract;
  throw Unsupported("a call of " + dotted(type.name()) + "." + name + ", which does not link");
}

const Field* find_field(Class& type, const ConstantPool::Reference& wanted) {
  if (const Field* own = declared(type.fields(), wanted.name, wanted.descriptor)) return own;
  for (Class* interface : type.interfaces()) {
    if (const Field* constant = find_field(*interface, wanted)) return constant;
  }
  return type.superclass() == nullptr ? nullptr : find_field(*type.superclass(), wanted);
}

std::string_view package(const Class& type) {
  const std::size_t slash = type.name().rfind('/');
  return std::string_view(type.name()).substr(0, slash == std::string::npos ? 0 : slash);
}

bool has_pending_initialiser(Class& type) {
  return !type.is_initialised() && declared(type.methods(), "<clinit>", "()V") != nullptr;
}

bool has_default_methods(Class& interface) {
  return std::ranges::any_of(interface.methods(),
                             [](const Method& method) { return !method.is(kAbstract | kStatic); });
}

}  // namespace

const ConstantPool& Linker::pool(Class& type) {
  auto found = pools_.find(&type);
  if (found == pools_.end()) found = pools_.emplace(&type, type.constant_pool()).first;
  return found->second;
}

const ControlFlow& Linker::code(const Method& method) {
  auto found = code_.find(&method);
  if (found == code_.end()) found = code_.emplace(&method, method.owner->body(method)).first;
  return found->second;
}

Class& Linker::class_at(Class& user, int index) {
  return user.resolve(pool(user).class_name(index));
}

const Field& Linker::field_at(Class& user, int index) {
  const ConstantPool::Reference wanted = pool(user).reference(index);
  if (const Field* field = find_field(user.resolve(wanted.owner), wanted)) return *field;
  throw Unsupported("the field " + wanted.name + ", which does not link");
}

const Method& Linker::method_at(Class& user, int index) {
  const ConstantPool::Reference wanted = pool(user).reference(index);
  return find_method(user.resolve(wanted.owner), wanted.name, wanted.descriptor);
}

const Method& Linker::call_site_at(Class& user, int index) {
  std::unique_ptr<Class>& type = call_sites_[{&user, index}];
  if (type == nullptr) type = link_call_site(user, pool(user), index);
  return type->methods().back();
}

const Field* field_named(Class& type, std::string_view name) {
  for (Class* step = &type; step != nullptr; step = step->superclass()) {
    const auto found = std::ranges::find(step->fields(), name, &Field::name);
    if (found != step->fields().end()) return &*found;
  }
  return nullptr;
}

const Method& find_method(Class& type, const std::string& name, const std::string& descriptor) {
  for (Class* step = &type; step != nullptr; step = step->superclass()) {
    if (const Method* method = declared(step->methods(), name, descriptor)) return *method;
  }
  if (type.is_interface()) {
    const Method* method = declared(type.resolve("java/lang/Object").methods(), name, descriptor);
    if (method != nullptr && method->is(kPublic)) return *method;
  }
  return inherited_from_interfaces(type, name, descriptor);
}

const Method& select_method(Class& receiver, const Method& resolved) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): its class owns it.
  if (resolved.is(kPrivate)) return resolved;
  for (Class* step = &receiver; step != nullptr; step = step->superclass()) {
    const Method* method = declared(step->methods(), resolved.name, resolved.descriptor);
    if (method == nullptr || method->is(kStatic | kPrivate)) continue;
    if (!resolved.is(kPublic | kProtected) && package(*step) != package(*resolved.owner)) {
      throw Unsupported("a call of " + full_name(resolved) + ", which another package redeclares");
    }
    return *method;
  }
  return inherited_from_interfaces(receiver, resolved.name, resolved.descriptor);
}

bool awaits_initialiser(Class& type) {
  if (type.is_initialised()) return false;
  if (has_pending_initialiser(type)) return true;
  if (type.is_interface()) return false;
  const auto initialised_with_it = [](Class* interface) {
    return has_pending_initialiser(*interface) && has_default_methods(*interface);
  };
  return (type.superclass() != nullptr && awaits_initialiser(*type.superclass())) ||
         std::ranges::any_of(all_interfaces(type), initialised_with_it);
}

std::string full_name(const Member& member) {
  return dotted(member.owner->name()) + "." + member.name;
}

std::string location(const Method& method, int line) {
  if (line == 0) return full_name(method);
  return full_name(method) + "(" + method.owner->source_file() + ":" + std::to_string(line) + ")";
}

}  // namespace offload::compiler

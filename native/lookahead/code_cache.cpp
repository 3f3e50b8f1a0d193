#include "lookahead/code_cache.hpp"

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "compiler/classfile/synthetic_class.hpp"

namespace offload::lookahead {
namespace {

using compiler::Class;
using compiler::ConstantPool;
using compiler::dotted;
using compiler::full_name;

constexpr std::string_view kBridge = "java/util/stream/OffloadStreamBridge";

void always_stop(Step& step, std::string deed) {
  step.text = std::move(deed);
  step.action = Action::kStop;
}

void require_initialised(Class& type) {
  if (!type.is_initialised()) stop("uses " + dotted(type.name()) + " before it is initialised");
}

std::string_view package_of(const Class& type) {
  return std::string_view(type.name()).substr(0, type.name().rfind('/') + 1);
}

std::string_view outermost_class(const Class& type) {
  return std::string_view(type.name()).substr(0, type.name().find('$'));
}

/// Classes that were compiled apart may disagree, and then the JVM throws a LinkageError.
void check_link(Class& user, const compiler::Member& member, bool as_static) {
  const bool is_near = package_of(user) == package_of(*member.owner);
  const bool is_open =
      compiler::is_synthetic(user) || member.is(compiler::kPublic) ||
      (member.is(compiler::kPrivate)
           ? outermost_class(user) == outermost_class(*member.owner)
           : is_near || (member.is(compiler::kProtected) && user.is_subtype_of(*member.owner)));
  if (!is_open || member.is(compiler::kStatic) != as_static)
    stop("uses " + full_name(member) + ", which does not link");
}

int count_instance_fields(std::span<const compiler::Field> fields) {
  return static_cast<int>(std::ranges::count_if(
      fields, [](const compiler::Field& field) { return !field.is(compiler::kStatic); }));
}

int fields_of_object(Class* type) {
  int count = 0;
  for (; type != nullptr; type = type->superclass()) count += count_instance_fields(type->fields());
  return count;
}

int position_in_object(const compiler::Field& field) {
  return fields_of_object(field.owner->superclass()) +
         count_instance_fields({field.owner->fields().data(), &field});
}

}  // namespace

Code& CodeCache::code_of(const compiler::Method& method) {
  return code_.try_emplace(&method, method).first->second;
}

Code& CodeCache::callable(const compiler::Method& method) {
  if (method.is(compiler::kSynchronized))
    stop("calls the synchronized method " + full_name(method));
  if (method.is(compiler::kAbstract)) stop_at_throw("AbstractMethodError");
  if (is_opaque(method.owner->name())) stop("calls " + full_name(method));
  Code& code = code_of(method);
  if (code.builtin == nullptr && code.steps.empty())
    stop("calls the native method " + full_name(method));
  return code;
}

void CodeCache::link(const Code& code, Step& step, LiveThread& thread) {
  Class& user = *code.method.owner;
  if (step.opcode == compiler::kLdc) return link_constant(user, step);
  if (step.within(compiler::kGetstatic, compiler::kPutfield)) return link_field(user, step, thread);
  if (step.opcode == compiler::kInvokedynamic) return link_lambda(user, step);
  if (step.opcode < compiler::kInvokedynamic) return link_call(user, step);
  if (step.opcode == compiler::kNew) return link_new_object(user, step);
  link_new_array(user, step);
}

void CodeCache::link_constant(Class& user, Step& step) {
  ConstantPool::Constant constant = linker_.pool(user).constant(step.operand);
  step.type = constant.type;
  switch (constant.kind) {
    case ConstantPool::Constant::Kind::kNumber:
      step.constant = Value::of(constant.bits);
      step.action = Action::kPush;
      break;
    case ConstantPool::Constant::Kind::kString:
      step.text = std::move(constant.text);
      step.action = Action::kPushString;
      break;
    case ConstantPool::Constant::Kind::kClass:
      step.named = &user.resolve(constant.text);
      step.action = Action::kPushClass;
      break;
    default:
      always_stop(step, "uses a dynamic constant");
  }
}

void CodeCache::link_field(Class& user, Step& step, LiveThread& thread) {
  const compiler::Field& field = linker_.field_at(user, step.operand);
  const bool is_static = step.opcode <= compiler::kPutstatic;
  const bool reads = step.opcode == compiler::kGetstatic || step.opcode == compiler::kGetfield;
  check_link(user, field, is_static);
  if (field.is(compiler::kVolatile)) {
    return always_stop(
        step, std::string(reads ? "reads" : "writes") + " the volatile field " + full_name(field));
  }
  if (!reads && field.is(compiler::kFinal) && (is_static || field.owner != &user))
    return always_stop(step, "writes the final field " + full_name(field));
  step.field = &field;
  step.type = field.type();
  if (!is_static) {
    step.count = position_in_object(field);
    step.action = reads ? Action::kGetField : Action::kSetField;
    return;
  }
  require_initialised(*field.owner);
  if (field.is(compiler::kFinal) && step.type != Type::kReference) {
    step.constant = Value::of(thread.field(nullptr, field).bits).narrowed(step.type);
    step.action = Action::kPush;
  } else {
    step.action = reads ? Action::kGetStatic : Action::kSetStatic;
  }
}

void CodeCache::link_call(Class& user, Step& step) {
  const ConstantPool::Reference wanted = linker_.pool(user).reference(step.operand);
  if (wanted.owner == kBridge && package_of(user) == "java/util/stream/") {
    step.action = Action::kArrive;
    return;
  }
  // Before they are looked for, since a handle's methods take any descriptor.
  if (is_opaque(wanted.owner))
    return always_stop(step, "calls " + dotted(wanted.owner) + "." + wanted.name);
  Class* start = &user.resolve(wanted.owner);
  const bool is_special = step.opcode == compiler::kInvokespecial;
  if (is_special && wanted.name != "<init>" && start != &user && !start->is_interface() &&
      !compiler::is_synthetic(user) && user.is_subtype_of(*start)) {
    start = user.superclass();
  }
  const compiler::Method& method = compiler::find_method(*start, wanted.name, wanted.descriptor);
  const bool is_static = step.opcode == compiler::kInvokestatic;
  // An array's clone is public, though Object's is not.
  if (!wanted.owner.starts_with('[')) check_link(user, method, is_static);
  if (is_static) require_initialised(*method.owner);
  step.method = &method;
  step.count = argument_slots(method);
  if (is_static || is_special || method.is(compiler::kPrivate | compiler::kFinal)) {
    step.callee = &callable(method);
    step.action = Action::kCall;
  } else {
    step.action = Action::kDispatch;
  }
}

void CodeCache::link_lambda(Class& user, Step& step) {
  const ConstantPool::Reference site = linker_.pool(user).call_site(step.operand);
  if (site.name.starts_with("makeConcat")) return always_stop(step, "concatenates strings");
  const std::string other = "has a dynamically bound call (" + site.name + ")";
  const compiler::Signature signature(site.descriptor);
  if (signature.result != Type::kReference ||
      !user.resolve(compiler::class_name_in(signature.result_descriptor)).is_interface()) {
    return always_stop(step, other);
  }
  // Linking the site would load these.
  for (const std::string_view captured : signature.parameter_descriptors) {
    if (compiler::type_of(captured) == Type::kReference)
      user.resolve(compiler::class_name_in(captured));
  }
  const compiler::Method* factory = nullptr;
  try {
    factory = &linker_.call_site_at(user, step.operand);
  } catch (const compiler::Unsupported&) {
    stop("makes a lambda that it has not made before");
  }
  if (factory->owner->interfaces().empty()) return always_stop(step, other);
  step.method = factory;
  step.callee = &code_of(*factory);
  step.count = step.callee->arguments;
  step.action = Action::kCall;
}

void CodeCache::link_new_object(Class& user, Step& step) {
  Class& type = linker_.class_at(user, step.operand);
  require_initialised(type);
  // The end of its constructor happens before its finalizer, which another thread runs.
  if (compiler::find_method(type, "finalize", "()V").owner->superclass() != nullptr)
    return always_stop(step, "makes a " + dotted(type.name()) + ", which has a finalizer");
  step.named = &type;
  step.count = fields_of_object(&type);
  step.action = Action::kNewObject;
}

void CodeCache::link_new_array(Class& user, Step& step) {
  if (step.opcode == compiler::kNewarray) {
    constexpr std::string_view kByCode = "....ZCFDBSIJ";
    step.named = &user.resolve({'[', kByCode.at(static_cast<std::size_t>(step.operand))});
  } else if (step.opcode == compiler::kAnewarray) {
    const std::string& element = linker_.pool(user).class_name(step.operand);
    step.named = &user.resolve(std::string("[").append(compiler::descriptor_of_class(element)));
  } else {
    step.named = &linker_.class_at(user, step.operand);
  }
  step.count = std::max(step.extra, 1);
  step.action = Action::kNewArray;
}

Class& CodeCache::tested_class(const Code& code, Step& step) {
  if (step.named == nullptr) step.named = &linker_.class_at(*code.method.owner, step.operand);
  return *step.named;
}

Code& CodeCache::select(Step& step, Class& receiver) {
  if (step.named != &receiver) {
    // The verifier lets any object pass for an interface.
    if (!receiver.is_subtype_of(*step.method->owner)) stop_at_throw("IncompatibleClassChangeError");
    step.callee = &callable(compiler::select_method(receiver, *step.method));
    step.named = &receiver;
  }
  return *step.callee;
}

bool CodeCache::has_called(const Code& code, Step& step, const Code& callee) {
  if (step.returned_from == &callee) return true;
  if (!step.within(compiler::kInvokevirtual, compiler::kInvokeinterface)) return false;
  const ConstantPool::Reference wanted = linker_.pool(*code.method.owner).reference(step.operand);
  if (wanted.name != callee.method.name || wanted.descriptor != callee.method.descriptor)
    return false;
  step.returned_from = &callee;
  return true;
}

}  // namespace offload::lookahead

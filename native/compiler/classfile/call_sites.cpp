#include "compiler/classfile/call_sites.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "compiler/classfile/assembler.hpp"

namespace offload::compiler {
namespace {

using Kind = BootstrapArgument::Kind;

constexpr std::string_view kObject = "Ljava/lang/Object;";
constexpr std::string_view kString = "Ljava/lang/String;";

[[noreturn]] void refuse(const std::string& construct) {
  throw Unsupported(construct, "write it as a plain method");
}

class CallSiteWriter : Immovable {
 public:
  CallSiteWriter(SyntheticClass& type, const ConstantPool::Reference& site,
                 std::vector<BootstrapArgument> arguments)
      : type_(type), site_(site), signature_(site.descriptor), arguments_(std::move(arguments)) {}

  void lambda() {
    type_.add_interface(class_name_in(signature_.result_descriptor));
    std::set<std::string> descriptors{argument(0, Kind::kMethodType).descriptor};
    // Those of altMetafactory: marker interfaces, and bridges.
    for (std::size_t more = 3; more < arguments_.size(); ++more) {
      if (arguments_[more].kind == Kind::kClass) type_.add_interface(arguments_[more].type);
      if (arguments_[more].kind == Kind::kMethodType)
        descriptors.insert(arguments_[more].descriptor);
    }
    if (arguments_.size() > 3 && argument(3, Kind::kInt).number % 2 == 1)
      type_.add_interface("java/io/Serializable");
    const std::string constructor = site_.descriptor.substr(0, site_.descriptor.find(')')) + ")V";
    add_constructor(constructor);
    for (const std::string& descriptor : descriptors) add_forwarder(descriptor);

    code_.on_class(kNew, type_.name());
    code_.emit(kDup);
    int slot = 0;
    for (const std::string_view captured : signature_.parameter_descriptors)
      slot = code_.load(captured, slot);
    code_.on_member(kInvokespecial, {type_.name(), "<init>", constructor});
    code_.give_back(kObject);
  }

  /// The characters are worked out only if the kernel reads them, so a log message that is dropped
  /// costs nothing. But toString is always called, since it may have effects.
  void concatenation() {
    const std::string strings = std::string(kSubstitutes) + "Strings";
    const std::string text = std::string(kSubstitutes) + "Text";
    const std::vector<std::string_view>& types = signature_.parameter_descriptors;
    int result = 0;
    for (const std::string_view type : types) {
      const int slot = std::exchange(result, result + (takes_two_slots(type_of(type)) ? 2 : 1));
      if (type_of(type) != Type::kReference || type == kString) continue;
      code_.load(type, slot);
      code_.on_member(kInvokestatic,
                      {"java/lang/String", "valueOf", fmt::format("({}){}", kObject, kString)});
      code_.store_reference(slot);
    }
    code_.on_member(kInvokestatic, {strings, "blank", fmt::format("(){}", kString)});
    code_.emit(kDup);
    code_.store_reference(result);
    code_.on_member(kInvokestatic, {std::string(kSubstitutes) + "Intrinsics", "isRead",
                                    fmt::format("({})Z", kString)});
    const Assembler::Jump unread = code_.jump(kIfeq);
    code_.load(kString, result);
    code_.on_class(kNew, text);
    code_.emit(kDup);
    code_.on_member(kInvokespecial, {text, "<init>", "()V"});
    append_parts(text);
    code_.on_member(kInvokestatic, {strings, "fill", fmt::format("({}L{};)V", kString, text)});
    code_.land(unread);
    code_.load(kString, result);
    code_.give_back(kString);
  }

  /// Gives the first case, from the second argument on, that the first argument matches.
  void pattern_switch() {
    if (type_of(signature_.parameter_descriptors.at(0)) != Type::kReference)
      refuse("a switch on primitive patterns");
    code_.load(kObject, 0);
    const Assembler::Jump is_set = code_.jump(kIfnonnull);
    give_back(-1);
    code_.land(is_set);
    int number = 0;
    for (const BootstrapArgument& label : arguments_) {
      code_.load("I", 1);
      code_.push(number);
      const Assembler::Jump passed = code_.jump(kIfIcmpgt);
      code_.load(kObject, 0);
      match(label);
      const Assembler::Jump differs = code_.jump(kIfeq);
      give_back(number++);
      code_.land(passed);
      code_.land(differs);
    }
    give_back(number);
  }

  void record_method() {
    if (site_.name == "equals") return record_equals();
    if (site_.name != "hashCode")
      throw Unsupported("a record's " + site_.name, "build the text from its components");
    code_.push(0);
    for (const BootstrapArgument& component : components()) {
      code_.push(31);
      code_.emit(kImul);
      get(component, 0);
      const Type type = type_of(component.descriptor);
      code_.on_member(kInvokestatic,
                      type == Type::kReference
                          ? ConstantPool::Reference{"java/util/Objects", "hashCode",
                                                    fmt::format("({})I", kObject)}
                          : ConstantPool::Reference{box_of(type), "hashCode",
                                                    fmt::format("({})I", component.descriptor)});
      code_.emit(kIadd);
    }
    code_.give_back("I");
  }

  void finish() { code_.finish(site_.name, site_.descriptor, kStatic); }

 private:
  [[nodiscard]] const BootstrapArgument& argument(std::size_t index, Kind kind) const {
    if (index >= arguments_.size() || arguments_[index].kind != kind)
      refuse("an invokedynamic with unusual arguments");
    return arguments_[index];
  }

  void give_back(int number) {
    code_.push(number);
    code_.give_back("I");
  }

  void add_constructor(const std::string& descriptor) {
    Assembler code(type_);
    int slot = 1;
    for (const std::string_view captured : signature_.parameter_descriptors) {
      type_.add_field(fmt::format("arg${}", type_.fields().size() + 1), std::string(captured));
      code.load(kObject, 0);
      slot = code.load(captured, slot);
      code.on_member(kPutfield, {type_.name(), type_.fields().back().name, std::string(captured)});
    }
    code.give_back("V");
    code.finish("<init>", descriptor, kPrivate);
  }

  void add_forwarder(const std::string& descriptor) {
    // By the reference kind, from 5. The translator treats an interface's method as a virtual one.
    constexpr std::array kCalls{kInvokevirtual, kInvokestatic, kInvokespecial, kInvokespecial,
                                kInvokevirtual};
    const BootstrapArgument& target = argument(1, Kind::kMethodHandle);
    if (target.number < 5) refuse("a lambda whose body is a field");
    const Opcode call = kCalls.at(static_cast<std::size_t>(target.number - 5));
    const bool constructs = target.text == "<init>";
    const std::string receiver = descriptor_of_class(target.type);
    const Signature own(descriptor);
    const Signature instantiated(argument(2, Kind::kMethodType).descriptor);
    Signature called(target.descriptor);
    if (constructs) {
      called.result_descriptor = receiver;
    } else if (call != kInvokestatic) {
      called.parameter_descriptors.insert(called.parameter_descriptors.begin(), receiver);
    }

    Assembler code(type_);
    if (constructs) {
      code.on_class(kNew, target.type);
      code.emit(kDup);
    }
    for (const Field& captured : type_.fields()) {
      code.load(kObject, 0);
      code.on_member(kGetfield, {type_.name(), captured.name, captured.descriptor});
    }
    int slot = 1;
    for (std::size_t index = 0; index < own.parameters.size(); ++index) {
      const std::string_view checked = instantiated.parameter_descriptors.at(index);
      slot = code.load(own.parameter_descriptors[index], slot);
      code.convert(own.parameter_descriptors[index], checked);
      code.convert(checked, called.parameter_descriptors.at(type_.fields().size() + index));
    }
    code.on_member(call, {target.type, target.text, target.descriptor});
    code.convert(called.result_descriptor, own.result_descriptor);
    code.give_back(own.result_descriptor);
    code.finish(site_.name, descriptor, kPublic);
  }

  /// In the recipe, 1 stands for the next operand and 2 for the next constant.
  void append_parts(const std::string& text) {
    const std::vector<std::string_view>& types = signature_.parameter_descriptors;
    const std::string recipe =
        arguments_.empty() ? std::string(types.size(), '\1') : argument(0, Kind::kString).text;
    const auto append = [&](std::string_view type) {
      const Type kind = type_of(type);
      const bool as_int = kind == Type::kByte || kind == Type::kShort;
      code_.on_member(kInvokevirtual, {text, "append",
                                       fmt::format("({})L{};",
                                                   kind == Type::kReference ? kString
                                                   : as_int                 ? "I"
                                                                            : type,
                                                   text)});
    };
    std::size_t operand = 0;
    std::size_t constant = 1;
    int slot = 0;
    for (std::size_t at = 0; at < recipe.size();) {
      const std::size_t end = std::max(recipe.find_first_of("\1\2", at), at + 1);
      if (recipe[at] == '\1') {
        slot = code_.load(types.at(operand), slot);
        append(types[operand++]);
      } else {
        code_.push(recipe[at] == '\2' ? argument(constant++, Kind::kString).text
                                      : recipe.substr(at, end - at));
        append(kString);
      }
      at = end;
    }
  }

  /// Turns the object on the stack into whether it matches.
  void match(const BootstrapArgument& label) {
    const std::string patterns = std::string(kSubstitutes) + "Patterns";
    if (label.kind == Kind::kClass) return code_.on_class(kInstanceof, label.type);
    if (label.kind == Kind::kInt) {
      code_.push(label.number);
      return code_.on_member(kInvokestatic, {patterns, "isNumber", fmt::format("({}I)Z", kObject)});
    }
    if (label.kind != Kind::kString && label.kind != Kind::kEnum)
      refuse("a switch on primitive patterns");
    const bool is_text = label.kind == Kind::kString && site_.name == "typeSwitch";
    code_.push(label.text);
    code_.on_member(kInvokestatic, {patterns, is_text ? "isText" : "isConstant",
                                    fmt::format("({}{})Z", kObject, kString)});
    if (label.kind != Kind::kEnum) return;
    code_.load(kObject, 0);
    code_.on_class(kInstanceof, label.type);
    code_.emit(kIand);
  }

  /// The getters, which follow the class and the names.
  [[nodiscard]] std::span<const BootstrapArgument> components() const {
    std::ignore = argument(1, Kind::kString);
    return std::span(arguments_).subspan(2);
  }

  void get(const BootstrapArgument& component, int slot) {
    if (component.number != 1)
      refuse("a record's " + site_.name + " that does not read its fields");
    code_.load(kObject, slot);
    code_.on_class(kCheckcast, component.type);
    code_.on_member(kGetfield, {component.type, component.text, component.descriptor});
  }

  void record_equals() {
    code_.load(kObject, 1);
    code_.on_class(kInstanceof, argument(0, Kind::kClass).type);
    std::vector<Assembler::Jump> differs{code_.jump(kIfeq)};
    // The JDK starts with the last, too.
    for (const BootstrapArgument& component : std::views::reverse(components())) {
      get(component, 0);
      get(component, 1);
      const Type type = type_of(component.descriptor);
      code_.on_member(
          kInvokestatic,
          type == Type::kReference
              ? ConstantPool::Reference{"java/util/Objects", "equals",
                                        fmt::format("({0}{0})Z", kObject)}
              : ConstantPool::Reference{box_of(type), "compare",
                                        fmt::format("({0}{0})I", component.descriptor)});
      differs.push_back(code_.jump(type == Type::kReference ? kIfeq : kIfne));
    }
    give_back(1);
    for (const Assembler::Jump jump : differs) code_.land(jump);
    give_back(0);
  }

  SyntheticClass& type_;
  const ConstantPool::Reference& site_;
  const Signature signature_;
  const std::vector<BootstrapArgument> arguments_;
  /// Of the method that takes the instruction's place.
  Assembler code_{type_};
};

using Writer = void (CallSiteWriter::*)();

/// A JVM does not show which bootstrap method a call site has. But each of the JDK's has its own
/// names or arguments, so it is certain unless the class has another that could take these.
Writer writer_for(const ConstantPool& pool, const std::string& name,
                  std::span<const BootstrapArgument> arguments) {
  const Kind first = arguments.empty() ? Kind::kOther : arguments[0].kind;
  const auto [owner, writer] = [&]() -> std::pair<std::string_view, Writer> {
    if (first == Kind::kMethodType)
      return {"java/lang/invoke/LambdaMetafactory", &CallSiteWriter::lambda};
    if (name.starts_with("makeConcat"))
      return {"java/lang/invoke/StringConcatFactory", &CallSiteWriter::concatenation};
    if (name == "typeSwitch" || name == "enumSwitch")
      return {"java/lang/runtime/SwitchBootstraps", &CallSiteWriter::pattern_switch};
    return {"java/lang/runtime/ObjectMethods", &CallSiteWriter::record_method};
  }();
  const auto may_be_it = [&](const ConstantPool::Reference& method) {
    const Signature signature(method.descriptor);
    if (method.owner.starts_with("java/lang/") ||
        !signature.result_descriptor.ends_with("CallSite;"))
      return false;
    // Scala adds one to every class with lambdas, which takes only handles.
    return !signature.parameter_descriptors.empty() &&
           !signature.parameter_descriptors.back().ends_with("[Ljava/lang/invoke/MethodHandle;");
  };
  const std::vector<ConstantPool::Reference> methods = pool.static_handles();
  if (std::ranges::any_of(methods, may_be_it) ||
      std::ranges::find(methods, owner, &ConstantPool::Reference::owner) == methods.end()) {
    throw Unsupported("a dynamically bound call (" + name + ")",
                      "have that class compiled statically");
  }
  return writer;
}

}  // namespace

std::unique_ptr<SyntheticClass> link_call_site(Class& host, const ConstantPool& pool, int index) {
  const ConstantPool::Reference site = pool.call_site(index);
  const std::vector<BootstrapArgument> arguments = host.bootstrap_arguments(index);
  auto type =
      std::make_unique<SyntheticClass>(host, fmt::format("{}$$Lambda${}", host.name(), index));
  CallSiteWriter writer(*type, site, arguments);
  (writer.*writer_for(pool, site.name, arguments))();
  writer.finish();
  return type;
}

}  // namespace offload::compiler

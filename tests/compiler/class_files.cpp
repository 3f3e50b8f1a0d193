#include "class_files.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>

#include "compiler/classfile/byte_reader.hpp"
#include "compiler/classfile/bytecode.hpp"
#include "compiler/classfile/call_sites.hpp"

namespace offload::compiler::test {
namespace {

using Bytes = std::vector<std::uint8_t>;
using Declaration = ClassDefinition::Declaration;

// The tags of a constant pool's entries.
constexpr std::uint8_t kTextTag = 1;
constexpr std::uint8_t kClassTag = 7;
constexpr std::uint8_t kFieldTag = 9;
constexpr std::uint8_t kMethodTag = 10;
constexpr std::uint8_t kNameAndTypeTag = 12;
/// The bytes that follow each tag but the first.
const std::map<int, std::size_t> entry_sizes{{3, 4},  {4, 4},  {5, 8},  {6, 8},  {7, 2},
                                             {8, 2},  {9, 4},  {10, 4}, {11, 4}, {12, 4},
                                             {15, 3}, {16, 2}, {17, 4}, {18, 4}};

/// By JVMS 4.1.
class ClassFileReader {
 public:
  explicit ClassFileReader(const Bytes& bytes) : bytes_(bytes), in_(bytes) {}

  ClassDefinition read() {
    constexpr unsigned kInterface = 0x200;
    ClassDefinition definition;
    in_.take(8);
    definition.constant_pool = constant_pool();
    definition.is_interface = (number() & kInterface) != 0;
    number();
    definition.superclass = class_name();
    for (unsigned left = number(); left > 0; --left) definition.interfaces.push_back(class_name());
    definition.fields = members();
    definition.methods = members();
    attributes("SourceFile", [&] { definition.source_file = text(); });
    return definition;
  }

 private:
  unsigned number() { return in_.read<std::uint16_t>(); }
  std::string text() { return texts_.at(number()); }
  std::string class_name() { return texts_.at(class_names_.at(number())); }

  Bytes constant_pool() {
    const unsigned count = number();
    const int start = in_.position();
    for (unsigned index = 1; index < count; ++index) {
      const auto tag = in_.read<std::uint8_t>();
      if (tag == kTextTag) {
        const std::span letters = in_.take(number());
        texts_[index].assign(letters.begin(), letters.end());
      } else if (tag == kClassTag) {
        class_names_[index] = number();
      } else if (in_.take(entry_sizes.at(tag)).size() == 8) {
        ++index;
      }
    }
    return {bytes_.begin() + start, bytes_.begin() + in_.position()};
  }

  /// Skips all but those of the wanted name.
  void attributes(const std::string& wanted, const std::function<void()>& read_one) {
    for (unsigned left = number(); left > 0; --left) {
      const std::string name = text();
      const auto length = in_.read<std::uint32_t>();
      if (name == wanted) {
        read_one();
      } else {
        in_.take(length);
      }
    }
  }

  std::vector<Declaration> members() {
    std::vector<Declaration> all(number());
    for (Declaration& member : all) {
      member.modifiers = number();
      member.name = text();
      member.descriptor = text();
      attributes("Code", [&] { member.body = code(); });
    }
    return all;
  }

  MethodBody code() {
    in_.take(4);
    const std::span bytecode = in_.take(in_.read<std::uint32_t>());
    MethodBody body{{bytecode.begin(), bytecode.end()}, {}};
    in_.take(std::size_t{8} * number());
    attributes("LineNumberTable", [&] {
      for (unsigned left = number(); left > 0; --left) {
        const int offset = in_.read<std::uint16_t>();
        body.lines[offset] = in_.read<std::uint16_t>();
      }
    });
    return body;
  }

  const Bytes& bytes_;
  ByteReader in_;
  std::map<unsigned, std::string> texts_;
  std::map<unsigned, unsigned> class_names_;
};

void append_number(Bytes& bytes, std::size_t number) {
  bytes.push_back(static_cast<std::uint8_t>(number >> 8U));
  bytes.push_back(static_cast<std::uint8_t>(number));
}

/// Each function returns the index of the entry that it adds.
class PoolWriter {
 public:
  std::size_t member(std::uint8_t tag, const std::string& owner, const Declaration& member) {
    return add(tag, {add(kClassTag, {text(owner)}),
                     add(kNameAndTypeTag, {text(member.name), text(member.descriptor)})});
  }

  Bytes bytes;

 private:
  std::size_t add(std::uint8_t tag, std::initializer_list<std::size_t> numbers) {
    bytes.push_back(tag);
    for (const std::size_t number : numbers) append_number(bytes, number);
    return ++count_;
  }

  std::size_t text(const std::string& letters) {
    const std::size_t index = add(kTextTag, {letters.size()});
    std::ranges::copy(letters, std::back_inserter(bytes));
    return index;
  }

  std::size_t count_ = 0;
};

std::vector<std::string> parameter_descriptors(const std::string& descriptor) {
  std::vector<std::string> all;
  for (std::size_t at = 1; descriptor[at] != ')'; at += all.back().size()) {
    std::size_t last = descriptor.find_first_not_of('[', at);
    if (descriptor[last] == 'L') last = descriptor.find(';', last);
    all.push_back(descriptor.substr(at, last + 1 - at));
  }
  return all;
}

/// Only methods that the compiler does not read.
ClassDefinition jdk_stub(const std::string& name) {
  constexpr unsigned kNativeFunction = kPublic | kStatic | kNative;
  static const std::multimap<std::string, Declaration> methods{
      {"java/lang/Integer", {"bitCount", "(I)I", kNativeFunction}},
      {"java/lang/Math", {"abs", "(I)I", kNativeFunction}},
      {"java/lang/Math", {"exp", "(D)D", kNativeFunction}},
      {"java/lang/Math", {"max", "(II)I", kNativeFunction}},
      {"java/lang/Math", {"sqrt", "(D)D", kNativeFunction}},
      {"java/lang/System",
       {"arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", kNativeFunction}},
      {"java/lang/System", {"nanoTime", "()J", kNativeFunction}},
      {"java/lang/Thread", {"yield", "()V", kNativeFunction}},
      {"java/util/Arrays", {"sort", "([I)V", kNativeFunction}}};
  ClassDefinition stub;
  for (const auto& [owner, method] : methods) {
    if (owner == name) stub.methods.push_back(method);
  }
  return stub;
}

}  // namespace

ClassDefinition load_class(const std::string& name) {
  // The Java tests have the substitutes.
  if (name.starts_with(kSubstitutes)) return {};
  if (name.starts_with("java/")) return jdk_stub(name);
  const auto build = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  const auto path = build / "samples/compiler" / (name + ".class");
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(path.string() + " is missing; build the target samples");
  const Bytes bytes(std::istreambuf_iterator<char>(file), {});
  return ClassFileReader(bytes).read();
}

ClassDefinition lambda_class(Class& host, const std::string& maker) {
  const auto body = std::ranges::find_if(host.methods(), [&](const Method& method) {
    return method.name.starts_with("lambda$" + maker + "$");
  });
  if (body == host.methods().end()) throw std::invalid_argument("there is no lambda in " + maker);
  std::vector<std::string> captured = parameter_descriptors(body->descriptor);
  captured.pop_back();

  ClassDefinition definition;
  PoolWriter pool;
  Bytes code;
  for (const std::string& descriptor : captured) {
    definition.fields.push_back(
        {"arg$" + std::to_string(definition.fields.size() + 1), descriptor});
    code.insert(code.end(), {kAload, 0, kGetfield});
    append_number(code, pool.member(kFieldTag, host.name() + "$$Lambda", definition.fields.back()));
  }
  code.insert(code.end(), {kIload, 1, kInvokestatic});
  append_number(code, pool.member(kMethodTag, host.name(), {body->name, body->descriptor}));
  const bool has_result = Signature(body->descriptor).result != Type::kVoid;
  code.push_back(has_result ? kIreturn : kReturn);
  definition.methods = {
      {has_result ? "applyAsInt" : "accept", has_result ? "(I)I" : "(I)V", kPublic, {code, {}}}};
  definition.constant_pool = pool.bytes;
  return definition;
}

}  // namespace offload::compiler::test

#include "compiler/classfile/synthetic_class.hpp"

#include <algorithm>
#include <utility>

namespace offload::compiler {

void append_short(std::vector<std::uint8_t>& bytes, int number) {
  bytes.push_back(static_cast<std::uint8_t>(number >> 8));
  bytes.push_back(static_cast<std::uint8_t>(number));
}

void SyntheticClass::add_field(std::string name, std::string descriptor) {
  fields_.push_back({{this, std::move(name), std::move(descriptor), kPrivate | kFinal, nullptr}});
}

void SyntheticClass::add_method(std::string name, std::string descriptor, unsigned modifiers,
                                std::vector<std::uint8_t> bytecode) {
  MethodBody& body = bodies_.emplace_back(MethodBody{std::move(bytecode), {}});
  methods_.push_back({{this, std::move(name), std::move(descriptor), modifiers, &body}});
}

int SyntheticClass::add_entry(ConstantPool::Tag tag, std::initializer_list<int> numbers) {
  if (entries_ == 0xFFFF) throw TooMuchCode("an invokedynamic has too many arguments");
  pool_.push_back(tag);
  for (const int number : numbers) append_short(pool_, number);
  return ++entries_;
}

int SyntheticClass::text_entry(const std::string& text) {
  const int index = add_entry(ConstantPool::kUtf8, {static_cast<int>(text.size())});
  pool_.insert(pool_.end(), text.begin(), text.end());
  return index;
}

int SyntheticClass::class_entry(const std::string& name) {
  return add_entry(ConstantPool::kClass, {text_entry(name)});
}

int SyntheticClass::string_entry(const std::string& text) {
  return add_entry(ConstantPool::kString, {text_entry(text)});
}

int SyntheticClass::int_entry(std::int32_t value) {
  return add_entry(ConstantPool::kInteger, {value >> 16, value});
}

int SyntheticClass::member_entry(const ConstantPool::Reference& member) {
  const bool is_method = member.descriptor.starts_with('(');
  return add_entry(is_method ? ConstantPool::kMethodRef : ConstantPool::kFieldRef,
                   {class_entry(member.owner),
                    add_entry(ConstantPool::kNameAndType,
                              {text_entry(member.name), text_entry(member.descriptor)})});
}

bool SyntheticClass::is_subtype_of(Class& other) {
  return &other == this || &other == superclass() ||
         std::ranges::any_of(interfaces_,
                             [&](Class* above) { return above->is_subtype_of(other); });
}

}  // namespace offload::compiler

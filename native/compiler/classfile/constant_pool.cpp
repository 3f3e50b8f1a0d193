#include "compiler/classfile/constant_pool.hpp"

#include "compiler/classfile/byte_reader.hpp"

namespace offload::compiler {

ConstantPool::ConstantPool(std::span<const std::uint8_t> bytes) : entries_(1) {
  for (ByteReader in(bytes); !in.done();) {
    Entry& added = entries_.emplace_back(Entry{.tag = in.read<std::uint8_t>()});
    switch (added.tag) {
      case kUtf8: {
        const std::span letters = in.take(in.read<std::uint16_t>());
        added.text.assign(letters.begin(), letters.end());
        break;
      }
      case kInteger:
      case kFloat:
        added.bits = in.read<std::int32_t>();
        break;
      case kLong:
      case kDouble:
        added.bits = in.read<std::int64_t>();
        entries_.emplace_back();  // These take two indices.
        break;
      case kClass:
      case kString:
      case kMethodType:
      case kModule:
      case kPackage:
        added.first = in.read<std::uint16_t>();
        break;
      case kMethodHandle:
        added.first = in.read<std::uint8_t>();
        added.second = in.read<std::uint16_t>();
        break;
      case kFieldRef:
      case kMethodRef:
      case kInterfaceMethodRef:
      case kNameAndType:
      case kDynamic:
      case kInvokeDynamic:
        added.first = in.read<std::uint16_t>();
        added.second = in.read<std::uint16_t>();
        break;
      default:
        throw Refusal("a constant pool has an unknown kind of entry");
    }
  }
}

const ConstantPool::Entry& ConstantPool::entry(int index, std::uint8_t least_tag,
                                               std::uint8_t greatest_tag) const {
  const auto at = static_cast<std::size_t>(index);
  if (at >= entries_.size() || entries_[at].tag < least_tag || entries_[at].tag > greatest_tag) {
    throw Refusal("a constant pool lacks an entry");
  }
  return entries_[at];
}

const std::string& ConstantPool::text(int index) const { return entry(index, kUtf8, kUtf8).text; }

const std::string& ConstantPool::class_name(int index) const {
  return text(entry(index, kClass, kClass).first);
}

ConstantPool::Reference ConstantPool::reference(int index) const {
  const Entry& member = entry(index, kFieldRef, kInterfaceMethodRef);
  const Entry& named = entry(member.second, kNameAndType, kNameAndType);
  return {class_name(member.first), text(named.first), text(named.second)};
}

ConstantPool::Reference ConstantPool::call_site(int index) const {
  const Entry& call = entry(index, kDynamic, kInvokeDynamic);
  const Entry& named = entry(call.second, kNameAndType, kNameAndType);
  return {{}, text(named.first), text(named.second)};
}

std::vector<ConstantPool::Reference> ConstantPool::static_handles() const {
  constexpr int kInvokeStatic = 6;
  std::vector<Reference> methods;
  for (const Entry& handle : entries_) {
    if (handle.tag == kMethodHandle && handle.first == kInvokeStatic)
      methods.push_back(reference(handle.second));
  }
  return methods;
}

ConstantPool::Constant ConstantPool::constant(int index) const {
  switch (const Entry& found = entry(index, kInteger, kDynamic); found.tag) {
    case kInteger:
      return {Type::kInt, found.bits};
    case kFloat:
      return {Type::kFloat, found.bits};
    case kLong:
      return {Type::kLong, found.bits};
    case kDouble:
      return {Type::kDouble, found.bits};
    case kString:
      return {Type::kReference, 0, Constant::Kind::kString, text(found.first)};
    case kClass:
      return {Type::kReference, 0, Constant::Kind::kClass, text(found.first)};
    default:
      if (found.tag == kDynamic && type_of(call_site(index).descriptor) != Type::kReference) {
        throw Unsupported("a dynamic constant", "pass the value in from outside the lambda");
      }
      return {Type::kReference, 0, Constant::Kind::kOther};
  }
}

}  // namespace offload::compiler

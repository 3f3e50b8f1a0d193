#include "compiler/classfile/constant_pool.hpp"

#include "compiler/classfile/byte_reader.hpp"

namespace offload::compiler {
namespace {

enum Tag : std::uint8_t {
  kUtf8 = 1,
  kInteger = 3,
  kFloat = 4,
  kLong = 5,
  kDouble = 6,
  kClass = 7,
  kString = 8,
  kFieldRef = 9,
  kMethodRef = 10,
  kInterfaceMethodRef = 11,
  kNameAndType = 12,
  kMethodHandle = 15,
  kMethodType = 16,
  kDynamic = 17,
  kInvokeDynamic = 18,
  kModule = 19,
  kPackage = 20,
};

}  // namespace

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
        in.take(3);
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

const std::string& ConstantPool::dynamic_name(int index) const {
  const Entry& call = entry(index, kInvokeDynamic, kInvokeDynamic);
  return text(entry(call.second, kNameAndType, kNameAndType).first);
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
      return {Type::kReference, 0};
    case kClass:
      throw Unsupported("a class literal");
    default:
      throw Unsupported("a dynamic constant");
  }
}

}  // namespace offload::compiler

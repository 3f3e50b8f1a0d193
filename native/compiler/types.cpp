#include "compiler/types.hpp"

#include <algorithm>

namespace offload::compiler {

Type type_of(std::string_view text) {
  if (text.starts_with('[')) return Type::kReference;
  if (text.find_first_of("VZBCSIJFDL") != 0) throw Refusal("a descriptor is malformed");
  return static_cast<Type>(text.front());
}

Signature::Signature(std::string_view descriptor) {
  if (!descriptor.starts_with('(')) throw Refusal("a descriptor is malformed");
  descriptor.remove_prefix(1);
  while (!descriptor.starts_with(')')) {
    parameters.push_back(type_of(descriptor));
    std::size_t last = descriptor.find_first_not_of('[');
    if (last != std::string_view::npos && descriptor[last] == 'L') last = descriptor.find(';');
    if (last == std::string_view::npos || descriptor[last] == 'V') {
      throw Refusal("a descriptor is malformed");
    }
    parameter_descriptors.push_back(descriptor.substr(0, last + 1));
    descriptor.remove_prefix(last + 1);
  }
  result_descriptor = descriptor.substr(1);
  result = type_of(result_descriptor);
}

std::string dotted(std::string_view internal_name) {
  std::string name(internal_name);
  std::ranges::replace(name, '/', '.');
  return name;
}

std::string class_name_in(std::string_view descriptor) {
  return std::string(descriptor.starts_with('L') ? descriptor.substr(1, descriptor.size() - 2)
                                                 : descriptor);
}

std::string descriptor_of_class(const std::string& name) {
  return name.starts_with('[') ? name : "L" + name + ";";
}

}  // namespace offload::compiler

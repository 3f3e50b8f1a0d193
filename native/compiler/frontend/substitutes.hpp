// Parts of the JDK that a kernel runs in another form: as the Java classes in kSubstitutes, which
// explain themselves. A substitute is a static method that takes the place of one of the JDK's. A
// stand-in is an object that takes the place of one, and has methods of the same names.
#pragma once

#include <string_view>

#include "compiler/classes.hpp"

namespace offload::compiler {

bool is_in_jdk(const Class& type);
bool is_substitute(const Class& type);
inline bool is_library(const Class& type) { return is_in_jdk(type) || is_substitute(type); }

/// The class that `new` makes in place of this one, which is usually itself.
Class& stand_in_for(Class& type);
/// The class that an object passes for, which is usually its own.
Class& apparent_class(Class& type);

/// What a call runs. `receiver` is null for a static method. Throws Unsupported for a part of the
/// JDK that is of no use in a kernel, such as I/O: stopping there keeps the method tree small.
const Method& implementation_of(const Method& called, Class* receiver, bool is_virtual);

/// The only method of that name in a class of kSubstitutes.
const Method& substitute_named(Class& user, std::string_view type, std::string_view name);

}  // namespace offload::compiler

#pragma once

#include "compiler/classes.hpp"
#include "heap/heap_reader.hpp"

namespace offload {

/// The classes that one compilation has met. It owns them, and keeps them loaded until `let_go`.
class ClassSet : Immovable {
 public:
  virtual ~ClassSet() = default;

  virtual compiler::Class& class_of(Handle object) = 0;
  /// Lets the classes be unloaded. After this, only their names, `is_initialised` and
  /// `resident_elements` may be used, and the methods below, and those from any thread.
  virtual void let_go() = 0;
  /// Whether a class whose code was read has been redefined or unloaded since.
  [[nodiscard]] virtual bool have_changed() const = 0;
  /// Runs the initialiser of one of the classes. Its error ends the call, unless it is ignored.
  virtual void initialise(const compiler::Class& type, bool ignore_error) const = 0;
};

}  // namespace offload

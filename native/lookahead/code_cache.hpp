#pragma once

#include <unordered_map>

#include "compiler/classfile/linker.hpp"
#include "lookahead/code.hpp"
#include "lookahead/live_thread.hpp"

namespace offload::lookahead {

/// What look-aheads have learnt of the code. It is good for as long as its classes are unchanged.
/// A step that cannot be linked yet throws, and is tried again by the next path that gets there.
class CodeCache : Immovable {
 public:
  Code& code_of(const compiler::Method& method);

  /// Gives a step whose action is kLink its own.
  void link(const Code& code, Step& step, LiveThread& thread);
  /// The class of a checkcast or an instanceof, which the JVM does not load for a null.
  compiler::Class& tested_class(const Code& code, Step& step);
  /// What a kDispatch runs.
  Code& select(Step& step, compiler::Class& receiver);
  /// Whether the step is what has called `callee`. The JVM calls some methods by itself.
  bool has_called(const Code& code, Step& step, const Code& callee);

 private:
  void link_constant(compiler::Class& user, Step& step);
  void link_field(compiler::Class& user, Step& step, LiveThread& thread);
  void link_call(compiler::Class& user, Step& step);
  void link_lambda(compiler::Class& user, Step& step);
  void link_new_object(compiler::Class& user, Step& step);
  void link_new_array(compiler::Class& user, Step& step);
  Code& callable(const compiler::Method& method);

  compiler::Linker linker_;
  std::unordered_map<const compiler::Method*, Code> code_;
};

}  // namespace offload::lookahead

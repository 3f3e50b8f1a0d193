#pragma once

#include <jni.h>

#include <memory>
#include <mutex>
#include <vector>

#include "jni/heap_walk.hpp"
#include "lambda/lambda_engine.hpp"

namespace offload::jni {

/// A site's code, compiled for the classes that some call brought along.
struct Variant : Immovable {
  explicit Variant(compiler::Pipeline pipeline) : compilation(std::move(pipeline)) {}

  /// Whether a class has changed, or been initialised, so that it would now compile differently.
  [[nodiscard]] bool is_stale(JNIEnv* env) const;

  /// Never 0.
  int number = 0;
  JvmClasses classes;
  compiler::Compilation compilation;
  LambdaEngine::Kernel kernel;
};

/// A variant that fits a call, and that call's objects.
struct Match {
  std::shared_ptr<Variant> variant;
  std::unique_ptr<HeapWalk> walk;
  /// Without any translation.
  Nanos walk_time;
};

/// One place where a program runs lambdas. Thread-safe.
class LambdaSite : Immovable {
 public:
  /// What the JVM's time for a call is compared with.
  struct Seen {
    std::shared_ptr<Variant> variant;
    CallSizes sizes{};
    Nanos walk_time{};
  };

  /// Translates the call if no variant fits. Throws compiler::Refusal or compiler::Unsupported.
  Match match(JNIEnv* env, const compiler::Pipeline& pipeline, const Roots& roots);
  /// The last call that the variant with this number fitted. Its variant is null if there is none.
  Seen last_seen(int number);

  /// Spares calls that stay on the JVM the walk of their objects.
  Rest rest;

 private:
  void remember(const Match& match, std::size_t count);
  void forget(const Variant& variant);

  std::mutex mutex_;
  /// The last used comes first.
  std::vector<Seen> variants_;
  int last_number_ = 0;
};

}  // namespace offload::jni

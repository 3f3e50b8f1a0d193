#pragma once

#include <jni.h>

#include <optional>

#include "jni/java_pipeline.hpp"
#include "lambda/lambda_engine.hpp"

namespace offload::jni {

/// The variant's number for a call that was left to the JVM unseen.
inline constexpr int kUnseen = -1;

/// Makes one call's decision, and carries it out if it is for the GPU.
class LambdaOffer : Immovable {
 public:
  /// `forced` is the reason for which the call skips the cost model, if it does.
  LambdaOffer(JNIEnv* env, LambdaEngine& engine, JavaPipeline& pipeline,
              std::optional<Reason> forced)
      : env_(env), engine_(engine), pipeline_(pipeline), forced_(forced) {}

  Decision decide();
  /// Translates and compiles, and says what came of it.
  Decision explain();
  /// Translates a call that is running on the JVM, or has run there, so that its time can be noted.
  /// Returns false if the call has been too short so far to repay that.
  bool look(Nanos jvm_time);

 private:
  template <class Action>
  Decision unless_refused(const Action& action);
  /// Gives nothing if a class has been initialised, so that the call must be translated again.
  std::optional<Decision> try_once(bool may_initialise);
  Decision choose(const Match& match, bool resident);
  std::optional<Decision> run(const Match& match, Decision plan, bool may_initialise);

  JNIEnv* env_;
  LambdaEngine& engine_;
  JavaPipeline& pipeline_;
  const std::optional<Reason> forced_;
  const Clock::time_point start_ = Clock::now();
};

}  // namespace offload::jni

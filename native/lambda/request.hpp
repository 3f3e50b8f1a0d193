// What a call with lambdas asks, and what comes of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "compiler/program.hpp"
#include "device/units.hpp"
#include "lambda/terminal.hpp"
#include "offload/decision.hpp"
#include "plan/lambda_plan.hpp"

namespace offload {

/// It holds none of the call's objects: those are reached through the Caller.
struct LambdaRequest {
  compiler::Pipeline pipeline;
  /// The part of the source, or of the numbers, that the call covers.
  std::int64_t first = 0;
  std::size_t count = 0;
  /// Of a reduction, in the form of TerminalResult::value.
  std::optional<std::int64_t> identity{};
  /// The JVM would run all elements on one thread, so they may share what they write.
  bool on_one_thread = false;
  /// The array that it makes is to be a DeviceArray. The call must read one, to be on their GPU.
  bool result_stays = false;

  /// Whether its range can be cut, and whether the JVM can then run some of it beside a GPU.
  [[nodiscard]] bool is_divisible() const {
    return count > 1 && pipeline.terminal().step != compiler::Step::kPrefix;
  }
  [[nodiscard]] bool is_shareable() const { return is_divisible() && !on_one_thread; }
};

/// How one try at a request is to be decided.
struct OfferTerms {
  /// The reason for which the call skips the cost model, if it does.
  std::optional<Reason> forced{};
  /// For the whole call, and for all the site's earlier ones.
  Nanos expected_jvm_time = kForever;
  Nanos jvm_total{};
  /// What it has taken to copy a collection into an array, for the sake of this offer.
  Nanos copying_source{};
  /// If not, a walk that would outlast the JVM is given up, or left to another thread.
  bool may_use_device_arrays = false;
  /// The caller keeps other threads from some array, so no class's initialiser may be run.
  bool holds_arrays = false;
  /// The JVM could not run what shards leave over.
  bool is_all_or_nothing = false;
  /// Its writes go to copies, to be compared with the JVM's.
  bool is_dry_run = false;
  /// For a call whose results might stay on the card.
  std::size_t free_heap = 0;
};

/// In place of a variant's number.
inline constexpr int kNoVariant = 0;

struct LambdaOutcome {
  Decision decision;
  /// Which of the site's variants fits the call.
  int variant = kNoVariant;
  bool translated = false;
  /// kGpu if it has run there. Otherwise nothing has, and this says how to go on. After a shard,
  /// kInShards asks for shorter ones, and kShared for new advice.
  Course course = Course::kJvm;
  /// For this much of the JVM's time, calls of about its size would get the same outcome.
  Nanos stands_for{};
  /// If the call ran on the GPU.
  TerminalResult result{};
  /// The thread's deferral has logged it.
  bool is_logged = false;
  /// Its results might stay on the card, if a look-ahead from its return shows that they may.
  bool wants_look_ahead = false;
  /// If it was explained.
  std::string kernel_source{};
  /// If it was appraised.
  std::optional<Demand> demand{};
};

}  // namespace offload

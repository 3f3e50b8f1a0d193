#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lookahead/builtins.hpp"
#include "lookahead/code_cache.hpp"
#include "lookahead/limits.hpp"
#include "lookahead/live_thread.hpp"
#include "lookahead/path_heap.hpp"
#include "lookahead/path_observer.hpp"

namespace offload::lookahead {

/// Follows one thread once, from the return of a parallel terminal, on real values and with no
/// effects.
class Interpreter : Immovable {
 public:
  /// `slots` is room for locals and operands, which may hold anything.
  Interpreter(CodeCache& cache, std::span<Value, kMostSlots> slots, LiveThread& thread,
              PathObserver& observer);

  /// Takes over what the bridge is about to return. Gives nothing if the thread is sure to reach
  /// its next parallel terminal, and otherwise why not.
  std::optional<std::string> follow(Handle result);

  /// How many of the thread's frames the path has needed.
  [[nodiscard]] int live_frames() const { return live_frames_; }

 private:
  struct Frame {
    Code* code = nullptr;
    /// The one that is running, or whose call is.
    Step* step = nullptr;
    Value* locals = nullptr;
  };

  void run();
  void execute(Step& step);
  void load(const Step& step);
  Value& local(int slot);
  void jump(int target) { next_ = &frame_.code->steps[static_cast<std::size_t>(target)]; }
  void take_case(const Step& step);
  bool compare_references(const Step& step);
  void test_type(Step& step);
  void make_array(const Step& step);
  Value make_rows(compiler::Class& type, std::span<const Value> lengths);

  void start(Handle result);
  void call(Step& step);
  void give_back();
  void leave_live_frame();
  void resume_live_frame();
  void check_room(const Value* end) const;
  [[nodiscard]] std::string place() const;

  CodeCache& cache_;
  const std::span<Value, kMostSlots> slots_;
  LiveThread& thread_;
  PathHeap heap_;
  Budget budget_;
  Operands operands_;
  Frame frame_;
  /// Null once the path has arrived.
  Step* next_ = nullptr;
  /// The first is a live frame, and the path has made the others.
  std::vector<Frame> callers_;
  int live_frames_ = 0;
};

}  // namespace offload::lookahead

// Compilers recurse, and a caller's stack may be small or nearly used up.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <type_traits>

namespace offload {

/// Of this thread.
std::size_t stack_left();

/// Runs `work` with at least `bytes` of stack: on this thread if it has that left, and otherwise
/// on a new one, for which it waits. Throws what `work` throws, or std::system_error.
void run_with_stack(std::size_t bytes, const std::function<void()>& work);

/// For what only the thread that called run_with_stack may do. Anywhere else it just runs `errand`.
void run_on_caller(const std::function<void()>& errand);

/// The same, with a result.
template <class Question>
std::invoke_result_t<Question> ask_caller(const Question& question) {
  std::optional<std::invoke_result_t<Question>> answer;
  run_on_caller([&] { answer = question(); });
  return *std::move(answer);  // NOLINT(bugprone-unchecked-optional-access): or it has thrown.
}

}  // namespace offload

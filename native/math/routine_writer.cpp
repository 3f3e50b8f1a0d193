#include "math/routine_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

namespace offload::math {
namespace {

constexpr std::string_view kGiveUp = "return real(kNoAnswer);";

class RoutineWriter {
 public:
  RoutineWriter(const Routine& routine, std::string_view name) : routine_(routine), name_(name) {}

  std::string write() {
    for (std::size_t index = 0; index < routine_.blocks.size(); ++index) {
      const Block& block = routine_.blocks[index];
      if (block.exit >= Block::Exit::kJump && block.next[0] != index + 1) labels_[block.next[0]];
      if (block.exit == Block::Exit::kBranch) labels_[block.next[1]];
    }
    // Not by index: how many instructions fetch a constant depends on where the JVM was loaded.
    std::size_t count = 0;
    for (auto& [index, label] : labels_) label = ++count;
    for (std::size_t index = 0; index < routine_.blocks.size(); ++index) write_block(index);

    const auto [x, y] = Routine::kArguments;
    std::string declarations = fmt::format("v{} = word(x), v{} = word(y)", x, y);
    for (const Variable variable : variables_) {
      if (variable != x && variable != y) declarations += fmt::format(", v{}", variable);
    }
    // With a copy at each of 300 calls, NVRTC took 28 seconds.
    return fmt::format(R"(namespace java::machine {{
{}static __device__ __noinline__ double {}(double x, double y = 0) {{
  Word {};
{}}}
}}  // namespace java::machine
)",
                       tables_, name_, declarations, body_);
  }

 private:
  static std::string text(const Term& term) {
    return term.variable ? fmt::format("v{}", *term.variable)
                         : fmt::format("{:#x}ULL", term.constant);
  }

  void line(std::string_view statement) { body_ += fmt::format("  {}\n", statement); }

  void write_block(std::size_t index) {
    const Block& block = routine_.blocks[index];
    if (labels_.contains(index)) body_ += fmt::format("label{}:\n", labels_[index]);
    for (const Step& step : block.steps) {
      variables_.insert(step.result);
      const std::string value = expression(step);
      line(fmt::format("v{} = {};", step.result, value));
    }
    if (block.exit == Block::Exit::kNoAnswer) return line(kGiveUp);
    if (block.exit == Block::Exit::kReturn)
      return line(fmt::format("return real({});", text(block.value)));
    if (block.exit == Block::Exit::kBranch)
      line(fmt::format("if ({}) goto label{};", text(block.value), labels_[block.next[1]]));
    if (block.next[0] != index + 1) line(fmt::format("goto label{};", labels_[block.next[0]]));
  }

  std::string expression(const Step& step) {
    if (step.table) return look_up(*step.table, step.a);
    if (step.operation == OFFLOAD_OPERATION(copy)) return text(step.a);
    return fmt::format("{}({}, {})", step.operation.name, text(step.a), text(step.b));
  }

  std::string look_up(std::size_t index, const Term& offset) {
    const Table& table = routine_.tables[index];
    if (table.entries.empty()) return line(kGiveUp), "0";
    const std::string name = fmt::format("{}_table{}", name_, index);
    if (written_tables_.insert(index).second) {
      tables_ += fmt::format("__device__ const {} {}[] = {{{:#x}}};\n",
                             table.width == 8   ? "Word"
                             : table.width == 4 ? "unsigned"
                             : table.width == 2 ? "unsigned short"
                                                : "unsigned char",
                             name, fmt::join(table.entries, ","));
    }
    const std::string at = fmt::format("({} - {}LL)", text(offset), table.first);
    line(fmt::format("if (!holds({}, {})) {}", name, at, kGiveUp));
    return fmt::format("{}[{} / {}]", name, at, table.width);
  }

  const Routine& routine_;
  std::string_view name_;
  std::map<std::size_t, std::size_t> labels_;
  std::set<Variable> variables_;
  std::set<std::size_t> written_tables_;
  std::string tables_;
  std::string body_;
};

}  // namespace

std::string write_routine(const Routine& routine, std::string_view name) {
  return RoutineWriter(routine, name).write();
}

}  // namespace offload::math

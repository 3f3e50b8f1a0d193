#include "compiler/pipeline_writer.hpp"

#include <fmt/core.h>

#include "compiler/source_text.hpp"

namespace offload::compiler {
namespace {

std::string source_element(SourceWriter& writer, const Pipeline& pipeline, Place& source) {
  return fmt::format("element<{}>({}, jint(in.first + position))", type_name(pipeline.source),
                     writer.root(source));
}

std::string run_function(SourceWriter& writer, const Pipeline& pipeline, Place& source,
                         const std::vector<std::string>& calls) {
  const std::string first =
      pipeline.from_array
          ? fmt::format("read<{}>({})", writer.memory_to_read(source.found, nullptr),
                        source_element(writer, pipeline, source))
          : "add(in.first, position)";
  std::string body = fmt::format("    const {} e0 = {};\n", type_name(pipeline.source), first);
  int last = 0;
  for (std::size_t index = 0; index < calls.size(); ++index) {
    const auto [step, type] = pipeline.stages[index];
    const std::string call = fmt::format("{}, e{})", calls[index], last);
    if (step == Step::kMap || step == Step::kWiden) {
      const std::string value = step == Step::kMap ? call : fmt::format("e{}", last);
      body += fmt::format("    const {} e{} = {};\n", type_name(type), ++last, value);
    } else if (step == Step::kFilter) {
      body += fmt::format("    if (!{}) return settle(t), false;\n", call);
    } else if (step == Step::kPeek || step == Step::kForEach) {
      body += fmt::format("    {};\n", call);
    }
  }
  return fmt::format(R"(
  static JAVA_FUNCTION bool run(const Inputs& in, jlong position, Element& out) {{
{}{}    settle(t);
    out = e{};
    return true;
  }}
)",
                     writer.thread_setup(), body, last);
}

std::string combine_function(const SourceWriter& writer, const std::string& call) {
  return fmt::format(R"(
  static JAVA_FUNCTION Element combine(const Inputs& in, Element a, Element b) {{
    const jlong position = 0;
{}    const Element result = {}, a, b);
    settle(t);
    return result;
  }}
)",
                     writer.thread_setup(), call);
}

std::string put_function(SourceWriter& writer, const Pipeline& pipeline, Place& source) {
  return fmt::format(R"(
  static JAVA_FUNCTION void put(const Inputs& in, jlong position, Element value) {{
{}    write<{}>(t, {}, value);
  }}
)",
                     writer.thread_setup(), SourceWriter::memory_to_write(source.found),
                     source_element(writer, pipeline, source));
}

std::string joiner(Step terminal) {
  if (terminal >= Step::kReduce) return "Reduction<Pipeline>";
  return fmt::format("Statistics<Pipeline, {}, {}>",
                     terminal == Step::kSum || terminal == Step::kStatistics,
                     terminal == Step::kExtremes || terminal == Step::kStatistics);
}

std::string_view first_pass(const Pipeline& pipeline) {
  const Step terminal = pipeline.terminal().step;
  if (terminal == Step::kForEach) return "for_each<Pipeline>";
  if (terminal == Step::kToArray)
    return pipeline.filters() ? "collect<Pipeline>" : "to_array<Pipeline>";
  return terminal >= Step::kReduce ? "total_in_order<Pipeline, Joiner>"
                                   : "total_in_any_order<Pipeline, Joiner>";
}

std::string kernel(std::string_view name, std::string_view function) {
  return fmt::format(R"(
extern "C" __global__ void __launch_bounds__(kMostThreadsPerBlock) {}(const __grid_constant__ java::Inputs in) {{
  {}(in);
}}
)",
                     name, function);
}

}  // namespace

std::string write_pipeline(SourceWriter& writer, const Pipeline& pipeline, Place& source,
                           const std::vector<std::string>& calls) {
  const auto [terminal, type] = pipeline.terminal();
  std::string members = run_function(writer, pipeline, source, calls);
  if (terminal >= Step::kReduce) members += combine_function(writer, calls.back());
  if (terminal == Step::kPrefix) members += put_function(writer, pipeline, source);

  std::string kernels = kernel(kRunKernel, first_pass(pipeline));
  if (pipeline.folds()) kernels += kernel(kFoldKernel, "fold<Joiner>");
  if (pipeline.spreads()) {
    kernels += kernel(kSpreadKernel, "spread<Joiner>");
    kernels += kernel(kFinishKernel, terminal == Step::kPrefix ? "write_prefixes<Pipeline>"
                                                               : "close_gaps<Pipeline>");
  }
  if (writer.layout().granule() != 0) kernels += kernel(kPackKernel, "pack<Thread::kGranule>");

  return fmt::format(R"({}struct Pipeline {{
  using Inputs = java::Inputs;
  using Element = {};
{}}};
using Joiner = {};

}}  // namespace java

using namespace java;
{})",
                     writer.declarations(), type_name(type), members, joiner(terminal), kernels);
}

}  // namespace offload::compiler

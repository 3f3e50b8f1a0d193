#include "lambda/terminal.hpp"

#include <bit>
#include <cmath>
#include <limits>

namespace offload {
namespace {

class ForEach final : public Terminal {
 public:
  [[nodiscard]] Accumulators accumulators() const override { return {}; }
  void merge(Partials& /*partials*/) const override {}
};

class ToArray final : public Terminal {
 public:
  ToArray(std::size_t width, bool filtered) : width_(width), filtered_(filtered) {}

  [[nodiscard]] Accumulators accumulators() const override {
    return {.totals = filtered_, .output_width = width_, .unpacked_output = filtered_};
  }

  /// The JDK's own limit.
  [[nodiscard]] std::size_t most_elements() const override {
    return std::numeric_limits<std::int32_t>::max() - 8;
  }

  void merge(Partials& partials) const override {
    if (!filtered_) return;
    partials.fold();
    partials.scan();
  }

  TerminalResult finish(Partials& partials, const java::Totals& totals,
                        std::size_t count) const override {
    partials.deliver_array(0, filtered_ ? static_cast<std::size_t>(totals.count) : count);
    return Terminal::finish(partials, totals, count);
  }

 private:
  std::size_t width_;
  bool filtered_;
};

/// Its array has a container for each stretch.
class Collect final : public Terminal {
 public:
  [[nodiscard]] Accumulators accumulators() const override {
    return {.output_width = sizeof(java::Ref)};
  }
  void merge(Partials& /*partials*/) const override {}
  TerminalResult finish(Partials& partials, const java::Totals& totals,
                        std::size_t count) const override {
    partials.deliver_array(0, count);
    return Terminal::finish(partials, totals, count);
  }
};

/// Its array has the first element that has passed, if any has.
class Search final : public Terminal {
 public:
  explicit Search(std::size_t width) : width_(width) {}

  [[nodiscard]] Accumulators accumulators() const override {
    return {.totals = true, .output_width = width_, .output_by_thread = true};
  }
  void merge(Partials& partials) const override { partials.fold(); }
  TerminalResult finish(Partials& partials, const java::Totals& totals,
                        std::size_t count) const override {
    partials.deliver_array(std::bit_cast<std::size_t>(totals.value),
                           static_cast<std::size_t>(totals.count));
    return Terminal::finish(partials, totals, count);
  }

 private:
  std::size_t width_;
};

class Reduction : public Terminal {
 public:
  [[nodiscard]] Accumulators accumulators() const override { return {.totals = true}; }
  void merge(Partials& partials) const override { partials.fold(); }
};

class CompensatedSum final : public Reduction {
 public:
  TerminalResult finish(Partials& partials, const java::Totals& totals,
                        std::size_t count) const override {
    TerminalResult result = Reduction::finish(partials, totals, count);
    const auto sum = std::bit_cast<double>(totals.value);
    // After an infinity the compensation is NaN, and the plain sum is the answer, as in the JDK.
    if (std::isfinite(sum) && std::isfinite(totals.lost)) {
      result.value = std::bit_cast<std::int64_t>(sum + totals.lost);
    }
    return result;
  }
};

class Prefix final : public Reduction {
 public:
  void merge(Partials& partials) const override {
    partials.fold();
    partials.scan();
  }
};

}  // namespace

std::unique_ptr<const Terminal> Terminal::of(const compiler::Pipeline& pipeline) {
  using compiler::Step;
  using compiler::Type;
  const auto [step, type] = pipeline.terminal();
  switch (step) {
    case Step::kForEach:
    case Step::kCompare:
      return std::make_unique<ForEach>();
    case Step::kToArray:
      return std::make_unique<ToArray>(compiler::width(type), pipeline.filters());
    case Step::kSum:
    case Step::kStatistics:
      if (type == Type::kFloat || type == Type::kDouble) return std::make_unique<CompensatedSum>();
      [[fallthrough]];
    case Step::kCount:
    case Step::kExtremes:
    case Step::kReduce:
      return std::make_unique<Reduction>();
    case Step::kPrefix:
      return std::make_unique<Prefix>();
    case Step::kFind:
    case Step::kAnyMatch:
    case Step::kAnyMismatch:
      return std::make_unique<Search>(compiler::width(pipeline.element()));
    case Step::kCollect:
      return std::make_unique<Collect>();
    case Step::kFlatMap:
    case Step::kMap:
    case Step::kFilter:
    case Step::kPeek:
    case Step::kWiden:
      break;
  }
  throw compiler::Refusal("the pipeline has no terminal");
}

/// Counts of threads and bytes are worked out from it, and must not overflow.
std::size_t Terminal::most_elements() const { return std::size_t{1} << 44U; }

TerminalResult Terminal::finish(Partials& /*partials*/, const java::Totals& totals,
                                std::size_t /*count*/) const {
  return {totals.count, std::bit_cast<std::int64_t>(totals.value),
          std::bit_cast<std::int64_t>(totals.least), std::bit_cast<std::int64_t>(totals.greatest)};
}

}  // namespace offload

#include "math/lifter.hpp"

#include <map>
#include <set>
#include <utility>

#include "math/machine.hpp"

namespace offload::math {
namespace {

// The longest, fdlibm's tan with its range reduction, has about 1,200.
constexpr std::size_t kMostInstructions = 5000;
constexpr std::size_t kDeepestCall = 8;

/// The addresses to which the calls under way return, and then that of an instruction.
using Position = std::vector<std::uintptr_t>;

/// Runs each instruction on what is known there, and again whenever that turns out to be less.
class Lifter {
 public:
  explicit Lifter(const ProcessMemory& memory) : memory_(memory) {}

  Routine run(std::uintptr_t entry) {
    Block start{.exit = Block::Exit::kJump};
    flow_to({entry}, Machine::start(start.steps));
    while (!pending_.empty()) {
      if (places_.size() > kMostInstructions) throw Untranslated("it is too long");
      translate(pending_.extract(pending_.begin()).value());
    }

    drop_unreachable({entry});
    std::size_t count = 0;
    for (auto& [position, place] : places_) place.index = ++count;
    start.next[0] = places_.at({entry}).index;
    routine_.blocks.push_back(std::move(start));
    for (auto& [position, place] : places_) {
      for (std::size_t way = 0; way < place.next.size(); ++way)
        place.block.next.at(way) = places_.at(place.next[way]).index;
      routine_.blocks.push_back(std::move(place.block));
    }
    remove_dead_steps(routine_);
    return std::move(routine_);
  }

 private:
  struct Place {
    Machine::State entry;
    Block block{};
    std::vector<Position> next{};
    std::size_t index = 0;
  };

  void flow_to(const Position& position, const Machine::State& state) {
    const auto [known, added] = places_.try_emplace(position, Place{state});
    if (added || Machine::merge(known->second.entry, state)) pending_.insert(position);
  }

  /// An instruction that was understood for a constant may not be for any value.
  void drop_unreachable(const Position& entry) {
    std::set<Position> reached;
    for (std::vector waiting{&entry}; !waiting.empty();) {
      const Position& position = *waiting.back();
      waiting.pop_back();
      if (!reached.insert(position).second) continue;
      for (const Position& next : places_.at(position).next) waiting.push_back(&next);
    }
    std::erase_if(places_, [&](const auto& place) { return !reached.contains(place.first); });
  }

  void translate(const Position& position) {
    Place& place = places_.at(position);
    try {
      const Instruction instruction = decode(memory_.from(position.back()));
      Position after = position;
      after.back() += instruction.length;
      Machine machine(place.entry, instruction, after.back(), memory_, routine_.tables);
      place.block = {};
      place.next = follow(machine, after, place.block);
      place.block.steps = machine.steps();
      for (const Position& next : place.next) flow_to(next, machine.state());
    } catch (const Untranslated&) {
      place.block = {};
      place.next.clear();
    }
  }

  /// Runs the instruction, sets the block's exit, and returns where that leads.
  static std::vector<Position> follow(Machine& machine, Position after, Block& block) {
    const unsigned opcode = machine.instruction().opcode;
    Position target = after;
    target.back() += static_cast<std::uintptr_t>(machine.instruction().immediate);
    block.exit = Block::Exit::kJump;

    if (opcode == 0xE9 || opcode == 0xEB) return {target};
    if (opcode / 16 == 0x7 || opcode / 16 == 0x0F8) {
      const Term taken = condition(machine, opcode).term;
      if (!taken.variable) return {taken.constant != 0 ? target : after};
      block = {.exit = Block::Exit::kBranch, .value = taken};
      return {after, target};
    }
    if (opcode == 0xE8 && after.size() < kDeepestCall) {
      machine.push(Value::unknown());
      after.push_back(target.back());
    } else if (opcode == 0xC3 && after.size() > 1) {
      machine.pop();
      after.pop_back();
    } else if (opcode == 0xC3) {
      const Value result = machine.apply(OFFLOAD_OPERATION(copy), machine.vector(0)[0]);
      block = {.exit = Block::Exit::kReturn, .value = result.term};
      return {};
    } else if (!run_vector_instruction(machine) && !run_integer_instruction(machine)) {
      throw Untranslated("an unknown instruction");
    }
    return {after};
  }

  const ProcessMemory& memory_;
  std::map<Position, Place> places_;
  std::set<Position> pending_;
  Routine routine_;
};

}  // namespace

Routine lift(const ProcessMemory& memory, std::uintptr_t entry) {
  return Lifter(memory).run(entry);
}

}  // namespace offload::math

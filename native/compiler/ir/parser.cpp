#include <algorithm>
#include <bit>
#include <charconv>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>

#include "compiler/ir/text.hpp"
#include "compiler/ir/words.hpp"
#include "device/units.hpp"
#include "generated/launch_block.hpp"

namespace offload::compiler {
namespace {

template <class Number, class... Base>
Number number_in(std::string_view word, Base... base) {
  Number number{};
  const char* end = std::to_address(word.end());
  const auto [stop, error] = std::from_chars(std::to_address(word.begin()), end, number, base...);
  if (error != std::errc() || stop != end) {
    throw std::invalid_argument("'" + std::string(word) + "' is no number that fits");
  }
  return number;
}

template <class Real, class Bits>
std::int64_t bits_in(std::string_view word) {
  return static_cast<std::int64_t>(word.starts_with(kNanWord)
                                       ? number_in<Bits>(word.substr(kNanWord.size()), 16)
                                       : std::bit_cast<Bits>(number_in<Real>(word)));
}

/// The words of one line. Commas only part them, and a comment starts with a semicolon.
class Words {
 public:
  explicit Words(std::string_view line) {
    std::string spaced;
    // An array class's name may end in a semicolon.
    if (line.starts_with(';')) return;
    line = line.substr(0, line.find(" ;"));
    for (std::size_t at = 0; at < line.size(); ++at) {
      const char letter = line[at];
      const bool ends_a_name = letter == ':' && (at + 1 == line.size() || line[at + 1] == ' ');
      if (letter == ',' || ends_a_name) {
        spaced += ' ';
      } else if (std::string_view("(){}").find(letter) != std::string_view::npos) {
        spaced += {' ', letter, ' '};
      } else {
        spaced += letter;
      }
    }
    std::istringstream stream(spaced);
    for (std::string word; stream >> word;) words_.push_back(word);
  }

  [[nodiscard]] bool done() const { return next_ == words_.size(); }
  [[nodiscard]] const std::string& peek() const {
    if (done()) throw std::invalid_argument("the line ends early");
    return words_[next_];
  }
  std::string take() {
    std::string word = peek();
    ++next_;
    return word;
  }
  template <class Number>
  Number number() {
    return number_in<Number>(take());
  }
  bool skip(std::string_view word) {
    if (done() || peek() != word) return false;
    ++next_;
    return true;
  }
  void expect(const std::string& word) {
    if (!skip(word)) throw std::invalid_argument("'" + word + "' is missing");
  }

  /// The enumerator that the next word stands for, or else the first.
  template <class Enum, std::size_t Size>
  Enum one_of(const std::array<std::string_view, Size>& words) {
    for (std::size_t index = 1; index < Size; ++index) {
      if (skip(words[index])) return static_cast<Enum>(index);
    }
    return Enum{};
  }

  Type type() {
    for (const auto& [type, word] : kTypeWords) {
      if (skip(word)) return type;
    }
    throw std::invalid_argument("'" + peek() + "' is no type");
  }

  Op op() {
    const std::string name = take();
    const std::optional<Op> op = op_named(name);
    if (!op) throw std::invalid_argument("'" + name + "' is no operation");
    return *op;
  }

  NodeSet set() {
    NodeSet set;
    for (expect("{"); !skip("}");) set.insert(number<NodeId>());
    return set;
  }

  AffineAccess affine_access() {
    AffineAccess access{sum(), number<std::int64_t>(), number<std::int64_t>()};
    if (skip("from")) access.start = sum();
    while (skip("loop")) {
      AffineAccess::Loop& loop = access.loops.emplace_back();
      loop.step = sum();
      expect("over");
      loop.distance = sum();
      expect("by");
      loop.counter_step = number<std::int64_t>();
      if (skip("to")) loop.bound = sum();
    }
    return access;
  }

 private:
  InputSum sum() {
    InputSum sum;
    std::istringstream terms(take());
    for (std::string term; std::getline(terms, term, '+');) {
      InputSum product(1);
      std::istringstream factors(term);
      for (std::string factor; std::getline(factors, factor, '*');) {
        product =
            product *
            (factor.starts_with('@')
                 ? InputSum::of(sizeof(java::Launch) + number_in<std::size_t>(factor.substr(1)))
                 : InputSum(number_in<std::int32_t>(factor)));
      }
      sum += product;
    }
    return sum;
  }

  std::vector<std::string> words_;
  std::size_t next_ = 0;
};

bool is_numbered(const std::string& word, char prefix) {
  return word.size() > 1 && word[0] == prefix && word[1] >= '0' && word[1] <= '9';
}

bool is_operand(const std::string& word) {
  return is_numbered(word, 'v') || (word[0] == '-' && word != "->") ||
         (word[0] >= '0' && word[0] <= '9') || word.starts_with("inf") ||
         word.starts_with(kNanWord) || word == "null" || word == "opaque";
}

class Parser {
 public:
  Parser(const ClassFinder& find_class, Kernel& kernel)
      : find_class_(find_class), kernel_(kernel), graph_(kernel.graph) {}

  void parse_line(Words words) {
    if (words.done()) return;
    if (words.skip("node")) {
      node(words);
    } else if (words.skip("function")) {
      start_function(words.take());
    } else if (function_ != nullptr && is_numbered(words.peek(), 'b')) {
      start_block(words);
    } else if (block_ != kNone) {
      instruction(words);
    }
    if (!words.done()) throw std::invalid_argument("'" + words.peek() + "' is out of place");
  }

 private:
  void node(Words& words) {
    if (words.number<NodeId>() != graph_.nodes().size()) {
      throw std::invalid_argument("nodes are numbered from 2, in order");
    }
    words.expect("=");
    const auto origin = words.one_of<Node::Origin>(kOriginWords);
    if (origin == Node::Origin::kNowhere) throw std::invalid_argument("the origin is missing");
    Class& type = find_class_(words.take());
    Node& node = origin == Node::Origin::kNew       ? graph_.add_allocation(type)
                 : origin == Node::Origin::kStatics ? graph_.statics_of(type)
                                                    : graph_.add_found(graph_.add_root(), type);
    if (node.place != nullptr) node.place->single = words.skip("single");
    node.needs_address = words.skip("addressed");
    node.escapes = words.skip("escapes");
    if (words.skip("held")) node.held = words.set();
    node.storage = words.one_of<Node::Storage>(kStorageWords);
    while (words.skip("reach")) node.reach.push_back(words.affine_access());
    node.overwritten = words.skip("overwritten");
  }

  void start_function(const std::string& name) {
    function_ = name == "run"            ? &kernel_.run
                : name == "run_in_lanes" ? &kernel_.run_in_lanes.emplace()
                : name == "combine"      ? &kernel_.combine.emplace()
                : name == "put"          ? &kernel_.put.emplace()
                                         : nullptr;
    if (function_ == nullptr) throw std::invalid_argument("no kernel has a function " + name);
    values_.clear();
    blocks_.clear();
    block_ = kNone;
  }

  void start_block(Words& words) {
    const std::string name = words.take();
    block_ = block(name);
    if (!function_->blocks[block_].code.empty()) {
      throw std::invalid_argument(name + " is defined twice");
    }
    if (!words.skip("(")) return;
    while (!words.skip(")")) {
      Value parameter{.op = Op::kParameter};
      const ValueId id = declaration(words, parameter);
      function_->blocks[block_].parameters.push_back(id);
      (*function_)[id] = std::move(parameter);
    }
  }

  BlockId block(const std::string& name) {
    if (!blocks_.contains(name)) blocks_[name] = function_->add_block();
    return blocks_[name];
  }

  /// A name may be used before the line that defines it. Until then its value lies in no block.
  ValueId value(const std::string& word) {
    Function& function = *function_;
    if (word[0] == 'v') {
      if (!values_.contains(word)) values_[word] = function.add(kNone, {.op = Op::kParameter});
      return values_[word];
    }
    if (word == "null" || word == "opaque") {
      return function.constant(Type::kReference, word == "null" ? 0 : 1);
    }
    const std::string_view digits(word.data(), word.size() - 1);
    switch (word.back()) {
      case 'F':
        return function.constant(Type::kFloat, bits_in<float, std::uint32_t>(digits));
      case 'D':
        return function.constant(Type::kDouble, bits_in<double, std::uint64_t>(digits));
      case 'L':
        return function.constant(Type::kLong, number_in<std::int64_t>(digits));
      default:
        return function.constant(Type::kInt, number_in<std::int32_t>(word));
    }
  }

  std::vector<ValueId> operands(Words& words) {
    std::vector<ValueId> all;
    while (!words.done() && is_operand(words.peek())) all.push_back(value(words.take()));
    return all;
  }

  ValueId declaration(Words& words, Value& declared) {
    const std::string name = words.take();
    if (!is_numbered(name, 'v')) throw std::invalid_argument("'" + name + "' is no value's name");
    const ValueId id = value(name);
    if ((*function_)[id].block != kNone) throw std::invalid_argument(name + " is defined twice");
    declared.block = block_;
    declared.type = words.type();
    if (declared.type == Type::kReference) declared.points_to = nodes(words);
    return id;
  }

  const NodeSet* nodes(Words& words) {
    const NodeSet set = words.set();
    if (std::ranges::any_of(set, [&](NodeId id) { return id >= graph_.nodes().size(); })) {
      throw std::invalid_argument("a set names a node that is not declared");
    }
    return graph_.intern(set);
  }

  const Field& field(const std::string& name) {
    const std::size_t dot = name.rfind('.');
    const std::vector<Field>& fields = find_class_(name.substr(0, dot)).fields();
    const auto found = std::ranges::find(fields, name.substr(dot + 1), &Field::name);
    if (found == fields.end()) throw std::invalid_argument("there is no field " + name);
    return *found;
  }

  /// The graph learns of the access, as it would from the front end.
  Access access(Words& words, const Value& value, bool writes) {
    const Access access{nodes(words), words.one_of<Memory>(kMemoryWords)};
    for (Node* node : kernel_.nodes(access)) {
      Slot& slot =
          value.field == nullptr ? graph_.elements(*node) : graph_.slot(*node, *value.field);
      (writes ? slot.written : slot.read) = true;
      const Value& moved =
          writes && !value.operands.empty() ? (*function_)[value.operands.back()] : value;
      if (slot.place != nullptr && moved.points_to != nullptr) {
        slot.place->contents.insert(*moved.points_to);
      }
    }
    return access;
  }

  /// The dimensions of an array have nodes that follow each other.
  void note_allocation(const Value& value) {
    const std::size_t dimensions = std::max<std::size_t>(value.operands.size(), 1);
    std::deque<Node>& nodes = graph_.nodes();
    for (NodeId id = value.number(); id - value.number() < dimensions; ++id) {
      if (id >= nodes.size() || !nodes[id].is_new()) {
        throw std::invalid_argument("an allocation needs a new node");
      }
      if (id == value.number()) continue;
      nodes[id - 1].next_dimension = &nodes[id];
      nodes[id].rows = dimensions == 2;
      if (Place* place = graph_.elements(nodes[id - 1]).place) place->contents.insert(id);
    }
  }

  /// An input that no earlier line has named lies behind the others.
  void note_input(const Value& value) {
    if (value.number() < kernel_.inputs.size()) return;
    if (value.number() > kernel_.inputs.size() || value.type == Type::kVoid) {
      throw std::invalid_argument("inputs have a type, and are numbered from 0, in order");
    }
    std::size_t& end = kernel_.program.input_bytes;
    end = round_up(std::max(end, sizeof(java::Launch)), width(value.type));
    kernel_.inputs.push_back({value.type, end});
    end += width(value.type);
  }

  void attributes(Words& words, Value& value) {
    if (is_update(value.op)) {
      words.expect("by");
      value.by = words.op();
      value.keeps_order = words.skip("ordered");
    } else if (words.skip("by")) {
      value.immediate = static_cast<std::int64_t>(words.op());
    }
    if (!words.done() && words.peek()[0] == '#') {
      value.immediate = number_in<std::int64_t>(words.take().substr(1));
    }
    if (!words.done() && words.peek()[0] == '@') {
      value.field = &field(words.take().substr(1));
      value.stored = value.field->type();
    }
    if (words.skip("as")) value.stored = words.type();
    if (words.skip("reads")) value.reads = access(words, value, false);
    if (words.skip("writes")) value.writes = access(words, value, true);
    if (words.skip("if")) value.predicate = this->value(words.take());
  }

  void instruction(Words& words) {
    Value parsed{.block = block_};
    const bool has_result = is_numbered(words.peek(), 'v');
    const ValueId id = has_result ? declaration(words, parsed) : function_->add(block_, {});
    if (has_result) words.expect("=");
    parsed.op = words.op();
    parsed.operands = operands(words);
    attributes(words, parsed);
    if (parsed.op == Op::kNewObject || parsed.op == Op::kNewArray) note_allocation(parsed);
    if (parsed.op == Op::kInput) note_input(parsed);
    (*function_)[id] = std::move(parsed);
    function_->blocks[block_].code.push_back(id);
    if (!words.skip("->")) return;
    while (!words.done()) {
      Edge edge{block(words.take())};
      if (words.skip("(")) {
        edge.arguments = operands(words);
        words.expect(")");
      }
      function_->blocks[block_].edges.push_back(std::move(edge));
    }
  }

  const ClassFinder& find_class_;
  Kernel& kernel_;
  ObjectGraph& graph_;
  Function* function_ = nullptr;
  BlockId block_ = kNone;
  std::map<std::string, ValueId> values_;
  std::map<std::string, BlockId> blocks_;
};

}  // namespace

void parse(std::string_view text, const ClassFinder& find_class, Kernel& kernel) {
  Parser parser(find_class, kernel);
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    try {
      parser.parse_line(Words(line));
    } catch (const std::logic_error& error) {
      throw std::invalid_argument(error.what() + (", in: " + line));
    }
  }
}

}  // namespace offload::compiler

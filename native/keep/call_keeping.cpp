// Finds what a call's objects have on the card, and what they might.
#include "keep/call_keeping.hpp"

#include <algorithm>
#include <ranges>

#include "heap/native_memory.hpp"
#include "plan/tuning.hpp"

namespace offload {
namespace {

using compiler::Step;
using compiler::Type;

constexpr std::size_t kSamples = std::tuple_size_v<Sighting::Samples>;

/// The middle of one of the equal parts.
std::size_t sampled(std::size_t nth, std::size_t length) {
  return length * (2 * nth + 1) / (2 * kSamples);
}

std::span<std::byte> room_in(std::uint64_t& sample, Type type) {
  return std::as_writable_bytes(std::span(&sample, 1)).first(compiler::width(type));
}

bool reads_bulk(const GraphForm& form) {
  return !form.is_written || std::ranges::any_of(form.shapes, [](const ObjectShape* one) {
    return one->written && one->read;
  });
}

const std::string& unsteadiness() {
  // Never destroyed, since daemon threads make calls until the process ends.
  static const auto* const words =
      new std::string("they have lately changed, grown or moved soon after a copy");
  return *words;
}

/// The JVM can run such a call again for its side effects alone.
bool can_be_replayed(const compiler::Pipeline& pipeline) {
  return pipeline.terminal().step < Step::kReduce;
}

}  // namespace

std::optional<int> CallKeeping::shortest_deferred(Type elements) const {
  std::optional<int> shortest;
  for (const HeldData& held : is_in_deferral() ? deferral_->held() : std::span<const HeldData>()) {
    if (!held.is_deferred()) continue;
    if (const KeptArray* array = held.array()) {
      if (array->type() == elements)
        shortest = std::min(shortest.value_or(array->length()), array->length());
    } else if (std::ranges::count(held.graph()->kinds(), elements, &KeptGraph::Kind::elements) >
               0) {
      return 0;
    }
  }
  return shortest;
}

bool CallKeeping::may_stay(const Candidate& one) const {
  return !one.written && one.outlook == Outlook::kUnchanged && store_.obstacle(one.kind) == nullptr;
}

void CallKeeping::find_copy(Candidate& one, Handle original,
                            const std::function<bool(const KeptData&)>& serves) {
  const auto is_its = [&](const KeptData& copy) {
    const bool is_native = copy.array() == nullptr;
    return is_native == (original == nullptr) &&
           (is_native || store_.heap().same(copy.array(), original)) && serves(copy);
  };
  for (const HeldData& held : is_in_deferral() ? deferral_->held() : std::span<const HeldData>()) {
    // Of two, the deferred one is the only one that is up to date.
    if (!is_its(*held.copy) || (one.is_held && !held.is_deferred())) continue;
    one.copy = held.copy;
    one.is_held = true;
  }
  if (one.copy == nullptr && one.sighting != nullptr && (!one.written || loops_))
    one.copy = one.sighting->find_copy(is_its);
}

void CallKeeping::note_outlook(Candidate& one, const std::function<Sighting::Samples()>& sample) {
  if (one.copy != nullptr || one.sighting == nullptr) return;
  const auto [known, is_new] = outlooks_.try_emplace(one.sighting);
  if (is_new) known->second = one.sighting->note(sample());
  one.outlook = declined_.contains(one.sighting) ? Outlook::kChanging : known->second;
}

Sighting::Samples CallKeeping::sample(const Candidate& graph) const {
  Sighting::Samples samples{};
  const auto [first, end] = graph.table->reached;
  const ObjectShape& row = *graph.form->shapes.back();
  for (std::size_t nth = 0; nth < kSamples; ++nth) {
    const auto position = static_cast<int>(first + sampled(nth, end - first));
    const LocalHandle element(heap_, heap_.element(graph.table->array, position));
    if (element == nullptr) continue;
    const compiler::Class& type = *row.node().type;
    const bool is_row = row.has_primitives() &&
                        store_.heap().is_instance(element, store_.heap().class_object(type));
    if (const int length = is_row ? heap_.length(element, type) : 0; length > 0) {
      heap_.primitive_elements(
          element, type.elements(),
          static_cast<std::size_t>(length / 2) * compiler::width(type.elements()),
          room_in(samples.at(nth), type.elements()));
    } else {
      samples.at(nth) = static_cast<std::uint32_t>(heap_.identity_hash(element));
    }
  }
  return samples;
}

Sighting::Samples CallKeeping::sample(const HeapWalk& walk, std::size_t array) const {
  Sighting::Samples samples{};
  const FoundObject& found = walk.found()[array];
  const Type type = found.node->element_type;
  for (std::size_t nth = 0; nth < kSamples; ++nth) {
    const std::size_t position =
        sampled(nth, static_cast<std::size_t>(walk.image().objects[array].length));
    if (found.address != nullptr) {
      read_native(found.address + position, room_in(samples.at(nth), Type::kLong));
    } else {
      heap_.primitive_elements(found.handle, type, position * compiler::width(type),
                               room_in(samples.at(nth), type));
    }
  }
  return samples;
}

std::optional<Shelf::Taken> CallKeeping::take(
    const LongTable& table, const std::function<std::optional<GraphSize>()>& estimate) {
  Candidate& one =
      candidates_.emplace_back(Candidate{.object = table.object, .kind = Kind::kGraph});
  one.table = std::make_unique<LongTable>(table);
  one.form = std::make_unique<GraphForm>(*table.shapes, table.shape);
  const GraphForm& form = *one.form;
  one.written = form.is_written;
  one.sighting = has_given_up_ ? nullptr : store_.sighting_of(table.array);
  if (one.sighting == nullptr || declined_.contains(one.sighting)) return std::nullopt;
  const std::size_t reached = table.reached.bytes();
  const bool is_long = reached >= tuning::kLeastSampled;
  one.size = one.sighting->size(form.digest(), reached);
  if (!one.size && is_long) {
    one.size = estimate();
    if (one.size) one.sighting->note_size(form.digest(), reached, *one.size);
  }
  if (!form.is_written || (form.written_width > 0 && deferral_ != nullptr)) consider_graph(one);
  one.is_taken =
      one.size && (is_long || one.copy != nullptr || (loops_ && one.can_be_held) || may_stay(one));
  if (!one.is_taken) return std::nullopt;
  return Taken{one.size.value_or(GraphSize()), reads_bulk(form), one.written};
}

/// So a list that grows before each call is soon left alone.
void CallKeeping::drop_outgrown_copy(const Candidate& one) {
  const std::shared_ptr<KeptData> outgrown = one.sighting->find_copy([&](const KeptData& copy) {
    const auto* graph = dynamic_cast<const KeptGraph*>(&copy);
    return graph != nullptr && store_.heap().same(graph->array(), one.table->array) &&
           graph->is_outgrown_by(*one.form, one.table->reached);
  });
  if (outgrown != nullptr) one.sighting->drop_copy(*outgrown);
}

void CallKeeping::consider_graph(Candidate& one) {
  const LongTable& table = *one.table;
  if (one.size) {
    find_copy(one, table.array, [&](const KeptData& copy) {
      const auto* graph = dynamic_cast<const KeptGraph*>(&copy);
      return graph != nullptr && graph->serves(*one.form, table.reached);
    });
  }
  if (one.copy == nullptr) drop_outgrown_copy(one);
  const std::size_t bytes = one.size.value_or(GraphSize()).bytes;
  const bool is_mostly_reached = 2 * table.reached.bytes() >= table.length;
  if (one.copy == nullptr && !(is_mostly_reached && store_.may_fit(bytes * (one.written ? 2 : 1))))
    return;
  note_outlook(one, [&] { return sample(one); });
  if (one.size && bytes < tuning::kLeastKept) one.outlook = Outlook::kChanging;
  one.can_be_held = one.copy != nullptr || !one.sighting->is_paused();
}

/// One survey has found them all, so each gets its share of that by its length.
void CallKeeping::size_tables(const HeapWalk& walk, Nanos walk_time) {
  GraphSize all{.walk = walk_time};
  for (const HeapImage::Object& object : walk.image().objects) {
    if (object.kind != HeapImage::Kind::kSurveyed || object.is_kept) continue;
    all.bytes += object.bytes;
    all.objects += static_cast<std::size_t>(object.count);
    all.elements += static_cast<std::size_t>(object.length);
  }
  double reached = 0;
  for (const Candidate& one : candidates_)
    reached += one.is_taken ? 0 : static_cast<double>(one.table->reached.bytes());
  for (Candidate& one : candidates_) {
    if (one.sighting == nullptr) continue;
    if (!one.is_taken) {
      const double share = static_cast<double>(one.table->reached.bytes()) / reached;
      one.sighting->note_size(one.form->digest(), one.table->reached.bytes(),
                              one.size.emplace(all.times(share)));
    }
    const auto [bytes, objects, elements, time] = one.size.value_or(GraphSize());
    const std::size_t arrays = objects / tuning::kSurveyedObjectsPerArray;
    const bool reads = reads_bulk(*one.form);
    one.load = {reads ? bytes : 0, one.written ? bytes : 0, reads ? arrays : 0,
                one.written ? arrays : 0, time};
    if (bytes < tuning::kLeastKept) one.outlook = Outlook::kChanging;
    if (one.copy != nullptr) one.wanted = one.copy->whole();
  }
}

void CallKeeping::add_array(const HeapWalk& walk, std::size_t index) {
  const HeapImage::Object& object = walk.image().objects[index];
  const FoundObject& found = walk.found()[index];
  const std::size_t whole =
      static_cast<std::size_t>(object.length) * compiler::width(found.node->element_type);
  const bool is_large = object.bytes >= tuning::kLeastKept;
  const bool may_be_deferred = object.written && !object.is_native && deferral_ != nullptr;
  if (object.written ? !may_be_deferred : !is_large && !is_in_deferral()) return;

  Candidate one{.object = index,
                .kind = object.is_native ? Kind::kNativeMemory : Kind::kArray,
                .written = object.written,
                .wanted = {object.start, object.start + object.bytes}};
  const std::span memory(found.address, object.is_native ? whole : 0);
  const auto serves = [&](const KeptData& copy) {
    const auto* native = dynamic_cast<const KeptMemory*>(&copy);
    return native == nullptr ? !object.is_native
                             : native->memory().data() == memory.data() &&
                                   native->memory().size() == memory.size();
  };
  find_copy(one, found.handle, serves);
  const bool fits = store_.may_fit(whole * (one.written ? 2 : 1));
  if (!one.is_held && is_large && fits && (!one.written || loops_)) {
    one.sighting = object.is_native ? store_.sighting_of(memory) : store_.sighting_of(found.handle);
    find_copy(one, found.handle, serves);
    note_outlook(one, [&] { return sample(walk, index); });
  }
  if (!one.written && one.sighting == nullptr && !one.is_held) return;
  one.can_be_held = one.is_held || (fits && whole <= 4 * object.bytes + tuning::kLeastKept &&
                                    (!object.is_native || one.copy != nullptr || may_stay(one)));
  if (one.can_be_held && loops_) one.wanted = {0, whole};
  const std::size_t reads = object.read ? 1 : 0;
  const std::size_t writes = object.written ? 1 : 0;
  one.load = {reads * object.bytes, writes * object.bytes, reads, writes};
  candidates_.push_back(std::move(one));
}

/// Returns the bytes of it that must go up again.
std::size_t CallKeeping::review_copy(Candidate& one, Staying& staying) {
  std::size_t outdated = 0;
  // A kernel that writes in place cannot be run again, and a graph's copy has references.
  const bool may_presume = !loops_ && !one.table && !one.written && !has_presumed_wrongly_;
  if (one.copy != nullptr && !one.is_held && may_presume)
    one.presumed = one.copy->presume(one.wanted);
  if (one.copy != nullptr && !one.is_held && !one.presumed) {
    const std::optional<std::size_t> found = one.copy->review(one.wanted);
    outdated = std::min(found.value_or(0), one.load.bytes_up);
    if (!found) {
      staying.lost_bytes += one.wanted.bytes();
      one.sighting->drop_copy(*std::exchange(one.copy, nullptr));
      one.outlook = one.sighting->is_paused() ? Outlook::kNew : Outlook::kUnchanged;
      outlooks_[one.sighting] = one.outlook;
    }
  }
  return outdated;
}

void CallKeeping::classify(Candidate& one, Staying& staying) {
  const std::size_t outdated = review_copy(one, staying);
  one.saved = one.copy != nullptr ? one.load.bytes_up - outdated : 0;
  const std::string* obstacle = store_.obstacle(one.kind);
  if (one.is_held || (one.copy != nullptr && !one.written)) {
    Load there = one.load;
    there.bytes_up -= outdated;
    staying.there += there;
    staying.unchanged.bytes_up += outdated;
  } else if (one.written || one.outlook == Outlook::kChanging) {
    if (one.can_be_held) staying.looping += one.load;
  } else if (obstacle != nullptr) {
    staying.unprovable += one.load;
    if (one.outlook == Outlook::kUnchanged) staying.obstacle = obstacle;
  } else if (one.outlook == Outlook::kNew) {
    staying.unknown += one.load;
    if (one.sighting->is_paused()) staying.obstacle = &unsteadiness();
  } else {
    staying.unchanged += one.load;
  }
}

/// All that the call writes must stay, or a replay would write it twice.
bool CallKeeping::can_defer(const HeapWalk& walk, const compiler::Program& program) const {
  const HeapImage& image = walk.image();
  if (deferral_ == nullptr || program.draws || program.has_results || walk.watches() ||
      !walk.updates().slots().empty())
    return false;
  if (image.written_tally().objects == 0) return is_in_deferral();
  auto written = candidates_ | std::views::filter(&Candidate::written);
  const auto has_candidate = [&](const HeapImage::Object& object) {
    return !object.written || object.kind == HeapImage::Kind::kSurveyed ||
           (object.kind == HeapImage::Kind::kArray && !object.is_native);
  };
  return can_be_replayed(program.pipeline) && std::ranges::all_of(image.objects, has_candidate) &&
         std::ranges::all_of(written, &Candidate::can_be_held) &&
         std::cmp_less_equal(std::ranges::distance(written), tuning::kMostHeld / 2) &&
         (is_in_deferral() || image.written_tally().bytes >= tuning::kLeastKept);
}

Staying CallKeeping::review(const HeapWalk& walk, const compiler::Program& program,
                            Nanos walk_time) {
  Staying staying;
  // DeviceArrays may lie on another GPU. The walk has then offered no table.
  if (has_given_up_ || !walk.image().residents().empty()) return staying;
  size_tables(walk, walk_time);
  for (std::size_t index = 0; const HeapImage::Object& object : walk.image().objects) {
    const bool is_used = object.read || object.written;
    if (object.kind == HeapImage::Kind::kArray && is_used && object.snapshot == nullptr)
      add_array(walk, index);
    ++index;
  }
  for (Candidate& one : candidates_) classify(one, staying);
  staying.can_defer = can_defer(walk, program);
  return staying;
}

Nanos CallKeeping::spared_walk() const {
  Nanos spared{};
  for (const Candidate& one : candidates_) spared += one.is_taken ? one.load.walk : Nanos();
  return spared;
}

void CallKeeping::give_up_deferring() {
  deferral_ = nullptr;
  loops_ = false;
}

}  // namespace offload

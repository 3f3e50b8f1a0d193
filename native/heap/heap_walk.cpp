#include "heap/heap_walk.hpp"

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

#include "device/units.hpp"
#include "generated/launch_block.hpp"
#include "heap/reach.hpp"
#include "plan/tuning.hpp"

namespace offload {
namespace {

using compiler::Node;
using compiler::Place;
using compiler::Slot;
using compiler::Type;
using Kind = HeapImage::Kind;

// In HotSpot, a slot and its share of a block's header.
constexpr std::size_t kBytesPerGlobalReference = 10;

const Slot kOtherUse;

/// Such as a message that is only passed around.
bool is_idle_constant(const Slot& slot) {
  if (slot.place == nullptr || slot.input || slot.offset || slot.place->found.empty()) return false;
  const Node& node = *slot.place->found.front();
  return node.constant != nullptr && node.fields.empty() && !node.is_lock;
}

bool has_primitives(const Node& node) {
  return node.is_array() && node.element_type != Type::kReference;
}

}  // namespace

void HeapWalk::Hold::release() noexcept {
  if (std::exchange(released_, true)) return;
  survey_.reset();
  heap_.release(kept_);
  heap_.close();
}

Handle HeapWalk::Hold::keep(Handle object) {
  memory_.count(kBytesPerGlobalReference);
  // The room comes first, so that no kept handle is lost for want of it.
  Handle& kept = kept_.emplace_back();
  return kept = heap_.keep(object);
}

void HeapWalk::Hold::check_call_runs() const {
  if (call_runs_elsewhere_ && heap_.call_has_ended()) throw WalkCutOff();
}

HeapWalk::HeapWalk(const WalkMap& map, const WalkScope& scope, ClassSet* learner)
    : heap_(scope.heap),
      first_(scope.first),
      count_(scope.count),
      memory_(scope.host_memory),
      graph_(map.graph),
      source_(map.source),
      copy_pool_(scope.copy_pool),
      threads_(static_cast<double>(scope.copy_threads)),
      learner_(learner),
      shelf_(learner == nullptr ? scope.shelf : nullptr),
      learns_from_sample_(learner != nullptr && scope.learns_from_sample),
      time_left_(std::max(scope.allowed_time, tuning::kWalkAlwaysAllowed)) {
  traverse(map);
  // A volatile write publishes what came before it, which must therefore be read after it.
  for (bool again = must_start_again_ || read_out_of_order_; fits_ && again;
       again = must_start_again_) {
    start_again();
    traverse(map);
  }
  if (!fits_) return;
  check_native_overlaps(native_uses());
  copy_sums();
  image_.lay_out();
}

void HeapWalk::traverse(const WalkMap& map) {
  image_.inputs.resize(round_up(map.input_bytes, alignof(java::Launch)));
  follow_root(heap_.source(), map.source);

  for (std::size_t stage = 0; stage < map.functions.size(); ++stage)
    follow_root(heap_.function(stage), *map.functions[stage]);
  for (const Node* statics : graph_.statics()) {
    const LocalHandle holder(heap_, heap_.statics(*statics->type));
    if (holder == nullptr) note_misfit();
    if (stopped()) return;
    const std::size_t index = add({hold_.keep(holder), statics}, 0);
    pending_.emplace_back(index, statics);
    if (const auto input = statics->place->input) image_.links_in_inputs.push_back({*input, index});
  }
  while (!stopped() && visit_next()) {
  }
  if (shelf_ != nullptr) shelf_->start_over();
  if (!must_start_again_) survey_tables();
  if (!fits_) return;
  check_stores_of_references();
  narrow_arrays();
  watch_arrays();
}

/// The watch stays, and so covers the time since the first reads.
void HeapWalk::start_again() {
  image_ = HeapImage(&memory_);
  found_.clear();
  by_hash_ = IdentityTable(&memory_);
  later_meetings_.clear();
  updates_ = {};
  native_.clear();
  watched_arrays_.clear();
  tables_.clear();
  written_apart_ = 0;
  must_start_again_ = false;
}

bool HeapWalk::visit_next() {
  auto& queue = pending_.empty() ? pending_last_ : pending_;
  if (queue.empty()) return false;
  const auto [index, node] = queue.front();
  queue.pop_front();
  visit(found_[index].handle, index, *node);
  return true;
}

std::span<const compiler::AffineAccess> HeapWalk::accesses_of(const Node& array) const {
  static const auto& of_source = *new std::vector<compiler::AffineAccess>{{compiler::InputSum(1)}};
  return array.place == &source_ ? of_source : array.reach;
}

void HeapWalk::narrow_arrays() {
  // The rows of a matrix come one after another, and have one reach.
  const compiler::AffineAccess* last = nullptr;
  std::optional<Reach> reach;
  for (std::size_t index = 0; index < found_.size(); ++index) {
    const FoundObject& array = found_[index];
    const std::span accesses = accesses_of(*array.node);
    // A reach tells only of the accesses through one node.
    if (accesses.empty() || array.met_as_other || array.part || !has_primitives(*array.node))
      continue;
    if (std::exchange(last, accesses.data()) != accesses.data())
      reach = reach_of(accesses, image_, first_, count_);
    if (!reach) continue;
    if (image_.objects[index].written && reach->most - reach->least < reach->stride)
      ++written_apart_;
    const auto width = static_cast<std::int64_t>(compiler::width(array.node->element_type));
    const std::int64_t first = reach->stride * first_;
    image_.narrow({index, reach->stride * width, (first + reach->least) * width,
                   (first + reach->most + 1) * width},
                  count_, array.node->needs_own_address());
  }
}

bool HeapWalk::note_misfit() {
  fits_ = false;
  return learner_ != nullptr;
}

void HeapWalk::note_shared_reference() {
  must_start_again_ |= !std::exchange(shares_references_, true);
}

void HeapWalk::spend(Nanos time) {
  time_left_ -= time;
  if (time_left_ < Nanos::zero()) throw WalkTooLong();
}

void HeapWalk::note_alias() {
  if (!graph_.aliased && note_misfit()) graph_.aliased = true;
}

void HeapWalk::note_null(Place& place) {
  if (!place.contents.contains(compiler::kNull) && note_misfit())
    place.contents.insert(compiler::kNull);
}

void HeapWalk::follow_root(Handle object, Place& place) {
  const std::optional<std::size_t> index = follow(object, place);
  if (index && place.input) image_.links_in_inputs.push_back({*place.input, *index});
}

std::optional<std::size_t> HeapWalk::follow(Handle object, Place& place) {
  const LocalHandle owned(heap_, object);
  if (object == nullptr) {
    note_null(place);
    return std::nullopt;
  }
  const Node* node = classify(object, place);
  if (node == nullptr) return std::nullopt;
  const std::size_t index = meet(object, *node);
  if (node->is_lock) updates_.note_lock(*node, index);
  return index;
}

const Node* HeapWalk::classify(Handle object, Place& place) {
  if (const Node* node = heap_.node_of(object, place.found)) return node;
  return note_misfit() ? &graph_.add_found(place, learner_->class_of(object)) : nullptr;
}

/// Any other object may as well be sent once for each reference to it, which spares hashing it.
bool HeapWalk::needs_identity(const Node& node) const {
  return node.is_array() || node.is_lock || node.needs_own_address() || shares_references_ ||
         !node.written_fields.empty() || std::ranges::any_of(node.fields, [](const Slot& slot) {
           return slot.place != nullptr || slot.watched || slot.written;
         });
}

std::size_t HeapWalk::meet(Handle object, const Node& node) {
  if (!needs_identity(node)) {
    const std::size_t index = add({nullptr, &node}, 0);
    visit(object, index, node);
    return index;
  }
  const std::int32_t hash = heap_.identity_hash(object);
  if (const auto known = find(object, hash)) {
    meet_again(*known, node);
    return *known;
  }
  const int length = node.is_array() ? heap_.length(object, *node.type) : 0;
  const std::size_t index = add({hold_.keep(object), &node}, length);
  by_hash_.add(hash, index);
  visit_soon(index, node);
  return index;
}

void HeapWalk::watch_arrays() {
  for (const std::size_t index : watched_arrays_) {
    HeapImage::Object& object = image_.objects[index];
    if (object.is_native || object.kind == Kind::kResident) {
      throw compiler::Refusal(
          "the code reads a buffer, a segment or a DeviceArray under a lock; read it before the "
          "synchronized block");
    }
    spend_on_copy(object);
    object.snapshot = watch_.add_array(
        heap_, found_[index].handle, found_[index].node->element_type, object.start, object.bytes);
    read_out_of_order_ |= has_read_plain_;
  }
}

void HeapWalk::copy_sums() {
  for (const auto& [index, update] : image_.updated_arrays) {
    if (!update.keeps_order) continue;
    HeapImage::Object& object = image_.objects[index];
    const std::size_t heap_bytes = std::exchange(object.bytes, 2 * object.bytes);
    spend_on_copy(object);
    const std::span copy = sums_.emplace_back(object.bytes);
    heap_.primitive_elements(found_[index].handle, update.type, 0, copy.last(heap_bytes));
    pair_with_identity(update, copy);
    object.snapshot = copy.data();
  }
}

void HeapWalk::spend_on_copy(const HeapImage::Object& array) {
  spend(tuning::kTimePerReference + Nanos(static_cast<double>(array.bytes) / tuning::kWatchRate));
}

std::optional<std::size_t> HeapWalk::find(Handle object, std::int32_t hash) const {
  return by_hash_.find(hash,
                       [&](std::size_t index) { return heap_.same(object, found_[index].handle); });
}

void HeapWalk::meet_again(std::size_t index, const Node& node) {
  if (found_[index].node == &node) return;
  found_[index].met_as_other = true;
  found_[index].escapes |= node.escapes;
  if (has_primitives(node) || later_meetings_.emplace(index, &node).second) visit_soon(index, node);
}

std::size_t HeapWalk::add(const FoundObject& found, int length) {
  const Node& node = *found.node;
  hold_.check_call_runs();
  found_.emplace_back(found).escapes = node.escapes;
  HeapImage::Object& added = image_.objects.emplace_back();
  added.class_id = node.class_id;
  added.is_native = found.address != nullptr;
  added.bytes = node.record_bytes;
  added.written = !node.written_fields.empty();
  if (node.is_array()) {
    added.length = length;
    added.bytes = static_cast<std::size_t>(length) * compiler::width(node.element_type);
    if (has_primitives(node)) added.kind = node.is_resident() ? Kind::kResident : Kind::kArray;
  } else {
    added.start = image_.records.size();
    image_.records.resize(added.start + added.bytes);
  }
  return image_.objects.size() - 1;
}

void HeapWalk::visit_soon(std::size_t index, const Node& node) {
  if (has_primitives(node)) return visit_primitives(index, node);
  if (node.is_array()) return visit_references_soon(index, node);
  pending_.emplace_back(index, &node);
}

void HeapWalk::visit(Handle object, std::size_t index, const Node& node) {
  if (node.is_array()) return visit_references(object, index, node);
  for (const Slot& slot : node.fields) {
    if (graph_.updated_fields.contains(slot.field) && (slot.input || slot.offset))
      updates_.note_use(index, slot);
    if (slot.update) {
      visit_update(object, index, slot);
    } else if (slot.read) {
      visit_field(object, index, slot);
    }
  }
}

void HeapWalk::visit_primitives(std::size_t index, const Node& node) {
  const Slot& elements = node.elements;
  HeapImage::Object& object = image_.objects[index];
  const bool is_updated = object.kind == Kind::kUpdated;
  if (elements.update && !is_updated && (object.read || object.written))
    updates_.note_use(index, kOtherUse);
  if (elements.update || (is_updated && (elements.read || elements.written)))
    updates_.note_use(index, elements);
  if (elements.update) {
    object.kind = Kind::kUpdated;
    image_.updated_arrays.emplace(index, *elements.update);
  }
  if (elements.watched) watched_arrays_.insert(index);
  object.read |= elements.read && !node.overwritten;
  object.written |= elements.written;
  const bool constant = found_[index].taken_for_constant |= elements.read && !elements.written;
  if (constant && object.written) note_alias();
}

void HeapWalk::note_read(const Slot& slot) {
  read_out_of_order_ |= slot.watched && has_read_plain_;
  has_read_plain_ |= !slot.watched && (slot.field == nullptr || !slot.field->is(compiler::kFinal));
}

void HeapWalk::visit_update(Handle object, std::size_t index, const Slot& slot) {
  if (!slot.offset) return;
  image_.objects[index].read = true;
  const compiler::Update& update = update_of(slot);
  const std::span room =
      std::span(image_.records).subspan(image_.objects[index].start + *slot.offset, update.bytes());
  fill_with_identity(update, room);
  if (!update.keeps_order) return;
  const std::uint64_t value = heap_.primitive_field(object, *slot.field);
  const std::span second = room.last(compiler::width(update.type));
  std::memcpy(second.data(), &value, second.size());
}

std::optional<std::size_t> HeapWalk::follow_native_memory(Handle holder, std::size_t index,
                                                          Place& place) {
  const std::optional<std::span<std::byte>> memory =
      heap_.native_memory(holder, *found_[index].node->type);
  if (!memory) {
    note_null(place);
    return std::nullopt;
  }
  const Node& node = *place.found.front();
  const auto [known, is_new] = native_.try_emplace({memory->data(), memory->size()}, found_.size());
  if (is_new) {
    visit_primitives(add({.handle = nullptr, .node = &node, .address = memory->data()},
                         static_cast<int>(memory->size())),
                     node);
  } else {
    meet_again(known->second, node);
  }
  return known->second;
}

std::vector<NativeUse> HeapWalk::native_uses() const {
  std::vector<NativeUse> uses;
  for (const auto& [memory, index] : native_) {
    const HeapImage::Object& object = image_.objects[index];
    if (memory.second > 0 && (object.read || object.written))
      uses.push_back({{memory.first, memory.second}, object.written});
  }
  return uses;
}

std::optional<std::size_t> HeapWalk::follow_field(Handle object, std::size_t index,
                                                  const Slot& slot) {
  if (slot.field->source == compiler::Field::Source::kNativeMemory)
    return follow_native_memory(object, index, *slot.place);
  Handle target = heap_.reference_field(object, *slot.field);
  if (slot.watched)
    watch_.add_reference(found_[index].handle, *slot.field,
                         target == nullptr ? nullptr : hold_.keep(target));
  return follow(target, *slot.place);
}

void HeapWalk::visit_field(Handle object, std::size_t index, const Slot& slot) {
  if (is_idle_constant(slot)) return;
  const std::size_t in_records = image_.objects[index].start + slot.offset.value_or(0);
  image_.objects[index].read |= slot.offset.has_value();
  note_read(slot);
  if (slot.place == nullptr) {
    const std::uint64_t value = heap_.primitive_field(object, *slot.field);
    const std::size_t width = compiler::width(slot.field->type());
    if (slot.input) std::memcpy(&image_.inputs[*slot.input], &value, width);
    if (slot.offset) std::memcpy(&image_.records[in_records], &value, width);
    if (slot.watched) watch_.add_number(found_[index].handle, *slot.field, value);
    return;
  }
  const std::optional<std::size_t> found = follow_field(object, index, slot);
  spend(tuning::kTimePerReference);
  if (found && found_[index].met_as_other && !found_[*found].node->is_array()) {
    note_shared_reference();
  }
  if (found && slot.input) image_.links_in_inputs.push_back({*slot.input, *found});
  if (found && slot.offset) image_.links_in_records.push_back({in_records, *found});
}

}  // namespace offload

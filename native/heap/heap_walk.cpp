#include "heap/heap_walk.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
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

/// Any other object may as well be sent once for each reference to it, which spares hashing it.
bool needs_identity(const compiler::ObjectGraph& graph, const Node& node) {
  return node.is_array() || node.is_lock || graph.compares_references || graph.shares_references ||
         !node.written_fields.empty() || std::ranges::any_of(node.fields, [](const Slot& slot) {
           return slot.place != nullptr || slot.watched;
         });
}

/// Such as a message that is only passed around.
bool is_idle_constant(const Slot& slot) {
  if (slot.place == nullptr || slot.input || slot.offset || slot.place->found.empty()) return false;
  const Node& node = *slot.place->found.front();
  return node.constant != nullptr && node.fields.empty() && !node.is_lock;
}

bool has_primitives(const Node& node) {
  return node.is_array() && node.element_type != Type::kReference;
}

/// Such as double[][], whose elements can be of only one class.
bool has_rows(const Node& node) {
  const std::string& name = node.type->name();
  return name.size() == 3 && name.starts_with("[[");
}

template <class T>
void reserve_more(std::pmr::vector<T>& vector, std::size_t more) {
  // Twice as much, since one array of rows often comes with another like it.
  if (vector.size() + more > vector.capacity()) vector.reserve(2 * (vector.size() + more));
}

}  // namespace

void HeapWalk::Hold::release() noexcept {
  if (std::exchange(released_, true)) return;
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
  if (call_runs_elsewhere_ && heap_.call_has_ended()) throw WalkTooLong();
}

HeapWalk::HeapWalk(const WalkMap& map, const WalkScope& scope, ClassSet* learner)
    : heap_(scope.heap),
      first_(scope.first),
      count_(scope.count),
      memory_(scope.host_memory),
      graph_(map.graph),
      learner_(learner),
      time_left_(std::max(scope.allowed_time, tuning::kWalkAlwaysAllowed)) {
  traverse(map);
  // A volatile write publishes what came before it, which must therefore be read after it.
  if (fits_ && read_out_of_order_) {
    start_again();
    traverse(map);
  }
  if (!fits_) return;
  check_native_overlaps();
  image_.lay_out();
}

void HeapWalk::traverse(const WalkMap& map) {
  image_.inputs.resize(round_up(map.input_bytes, alignof(java::Launch)));
  follow_root(heap_.source(), map.source);
  const bool has_source = !found_.empty();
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
  if (!fits_) return;
  narrow_arrays(has_source);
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
  written_apart_ = 0;
  references_ = 0;
}

bool HeapWalk::visit_next() {
  auto& queue = pending_.empty() ? pending_last_ : pending_;
  if (queue.empty()) return false;
  const auto [index, node] = queue.front();
  queue.pop_front();
  visit(found_[index].handle, index, *node);
  return true;
}

void HeapWalk::narrow_arrays(bool has_source) {
  static const auto& of_source = *new std::vector<compiler::AffineAccess>{{compiler::InputSum(1)}};
  // The rows of a matrix come one after another, and have one reach.
  const std::vector<compiler::AffineAccess>* last = nullptr;
  std::optional<Reach> reach;
  for (std::size_t index = 0; index < found_.size(); ++index) {
    const FoundObject& array = found_[index];
    const auto& accesses = index == 0 && has_source ? of_source : array.node->reach;
    // A reach tells only of the accesses through one node.
    if (accesses.empty() || array.met_as_other || !has_primitives(*array.node)) continue;
    if (std::exchange(last, &accesses) != &accesses) {
      reach = reach_of(accesses, image_, first_, count_);
    }
    if (!reach) continue;
    if (image_.objects[index].written && reach->most - reach->least < reach->stride)
      ++written_apart_;
    const auto width = static_cast<std::int64_t>(compiler::width(array.node->element_type));
    const std::int64_t first = reach->stride * first_;
    image_.narrow({index, reach->stride * width, (first + reach->least) * width,
                   (first + reach->most + 1) * width},
                  count_, graph_.compares_references);
  }
}

bool HeapWalk::note_misfit() {
  fits_ = false;
  return learner_ != nullptr;
}

void HeapWalk::note_shared_reference() {
  if (!graph_.shares_references && note_misfit()) graph_.shares_references = true;
}

void HeapWalk::spend(Nanos time) {
  time_left_ -= time;
  if (time_left_ < Nanos::zero()) throw WalkTooLong();
}

void HeapWalk::count_references(std::size_t more, Nanos each) {
  references_ += more;
  spend(each * static_cast<double>(more));
  if (references_ > kMostReferences) {
    throw compiler::Refusal("the objects that the code reaches hold over " +
                            std::to_string(kMostReferences) + " references");
  }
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

std::size_t HeapWalk::meet(Handle object, const Node& node) {
  if (!needs_identity(graph_, node)) {
    const std::size_t index = add({nullptr, &node}, 0);
    visit(object, index, node);
    return index;
  }
  const std::int32_t hash = heap_.identity_hash(object);
  if (const auto known = find({object, &node}, hash)) {
    meet_again(*known, node);
    return *known;
  }
  const int length = node.is_array() ? heap_.length(object, *node.type) : 0;
  const std::size_t index = add({hold_.keep(object), &node}, length);
  by_hash_.add(hash, index);
  visit_soon(index, node);
  return index;
}

template <class Use>
auto HeapWalk::with_object(const FoundObject& object, const Use& use) const {
  if (!object.row) return use(object.handle);
  return use(LocalHandle(heap_, heap_.element(object.handle, *object.row)));
}

void HeapWalk::watch_arrays() {
  for (const std::size_t index : watched_arrays_) {
    HeapImage::Object& object = image_.objects[index];
    if (object.is_native || object.kind == Kind::kResident) {
      throw compiler::Refusal(
          "the code reads a buffer, a segment or a DeviceArray under a lock; read it before the "
          "synchronized block");
    }
    spend(tuning::kTimePerReference +
          Nanos(static_cast<double>(object.bytes) / tuning::kWatchRate));
    with_object(found_[index], [&](Handle array) {
      object.snapshot = watch_.add_array(heap_, hold_.keep(array), found_[index].node->element_type,
                                         object.start, object.bytes);
    });
    read_out_of_order_ |= has_read_plain_;
  }
}

std::optional<std::size_t> HeapWalk::find(const FoundObject& object, std::int32_t hash) const {
  return by_hash_.find(hash, [&](std::size_t index) {
    return with_object(object, [&](Handle one) {
      return with_object(found_[index], [&](Handle other) { return heap_.same(one, other); });
    });
  });
}

void HeapWalk::meet_again(std::size_t index, const Node& node) {
  if (found_[index].node == &node) return;
  found_[index].met_as_other = true;
  if (has_primitives(node) || later_meetings_.emplace(index, &node).second) visit_soon(index, node);
}

std::size_t HeapWalk::add(const FoundObject& found, int length) {
  const Node& node = *found.node;
  hold_.check_call_runs();
  found_.push_back(found);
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
  (node.reach.empty() ? pending_ : pending_last_).emplace_back(index, &node);
}

void HeapWalk::visit(Handle object, std::size_t index, const Node& node) {
  if (node.is_array()) return visit_references(object, index, node);
  for (const Slot& slot : node.fields) {
    if (graph_.updated_fields.contains(slot.field) && (slot.input || slot.offset))
      updates_.note_use(index, slot);
    if (slot.update) {
      visit_update(index, slot);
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
  if (constant && object.written && !graph_.aliased && note_misfit()) graph_.aliased = true;
}

std::pair<int, int> HeapWalk::reached_part(const Node& node, int length) const {
  const std::optional<Reach> reach = reach_of(node.reach, image_, first_, count_);
  if (!reach) return {0, length};
  const auto within = [&](std::int64_t position) {
    return static_cast<int>(std::clamp<std::int64_t>(position, 0, length));
  };
  const std::int64_t last = first_ + static_cast<std::int64_t>(count_) - 1;
  return {within(reach->stride * first_ + reach->least),
          within(reach->stride * last + reach->most + 1)};
}

void HeapWalk::visit_references(Handle array, std::size_t index, const Node& node) {
  if (!node.elements.read) return;
  note_read(node.elements);
  Place& place = *node.elements.place;
  HeapImage::Object& object = image_.objects[index];
  // The others stay null in the image.
  const auto [first, end] = reached_part(node, object.length);
  const auto count = static_cast<std::size_t>(end - first);
  const bool batched =
      end - first >= tuning::kLeastBatchedRows && has_rows(node) && !node.elements.watched;
  const int longest_packed = batched ? longest_packed_row(node) : -1;
  count_references(count, longest_packed >= 0 ? tuning::kTimePerPackedRow
                          : batched           ? tuning::kTimePerBatchedRow
                                              : tuning::kTimePerReference);
  count_references(static_cast<std::size_t>(object.length) - count, Nanos());
  if (std::exchange(object.read, true)) {
    note_shared_reference();
  } else {
    object.kind = Kind::kRowsOf;
  }
  object.has_packed_rows |= longest_packed >= 0;
  if (longest_packed < 0) {
    if (std::exchange(object.kind, Kind::kRecord) == Kind::kRowsOf) {
      object.start = image_.records.size();
      image_.records.resize(object.start + object.bytes);
    }
    reserve_more(found_, count);
    reserve_more(image_.objects, count);
    reserve_more(image_.links_in_records, count);
    if (batched) by_hash_.reserve(count);
  }
  if (batched) {
    for (int from = first; from < end && !stopped(); from += tuning::kMostBatchedRows) {
      visit_rows(array, index, from, std::min(end - from, tuning::kMostBatchedRows), place,
                 longest_packed);
    }
    return;
  }
  for (int position = first; position < end && !stopped(); ++position) {
    Handle target = heap_.element(array, position);
    if (node.elements.watched)
      watch_.add_element(array, position, target == nullptr ? nullptr : hold_.keep(target));
    if (const auto found = follow(target, place))
      link_element(index, static_cast<std::size_t>(position), *found);
  }
}

void HeapWalk::link_element(std::size_t array, std::size_t position, std::size_t target) {
  image_.links_in_records.push_back(
      {image_.objects[array].start + position * sizeof(java::Ref), target});
}

int HeapWalk::longest_packed_row(const Node& array) const {
  const Type type = compiler::type_of(std::string_view(array.type->name()).substr(2));
  // A row that is written under another name would then be sent twice.
  const auto is_written = [&](const Node& node) {
    return node.is_shared() && node.element_type == type && node.elements.written;
  };
  const auto needs_object = [](const Node* row) {
    return !row->reach.empty() || row->elements.watched;
  };
  if (graph_.compares_references || std::ranges::any_of(graph_.nodes(), is_written) ||
      std::ranges::any_of(array.elements.place->found, needs_object))
    return -1;
  return static_cast<int>(tuning::kMostPackedRowBytes / compiler::width(type));
}

void HeapWalk::visit_rows(Handle array, std::size_t array_index, int from, int count, Place& place,
                          int longest_packed) {
  constexpr std::size_t kLookAhead = 8;
  std::vector<HeapReader::Row> rows(static_cast<std::size_t>(count));
  Handle holder =
      hold_.keep(LocalHandle(heap_, heap_.describe_rows(array, from, rows, longest_packed)));
  const auto first = static_cast<std::size_t>(from);
  std::pmr::vector<std::size_t> long_rows(&memory_);
  for (std::size_t position = 0; position < rows.size(); ++position) {
    if (longest_packed < 0 && position + kLookAhead < rows.size())
      by_hash_.prefetch(rows[position + kLookAhead].identity_hash);
    const auto [length, hash] = rows[position];
    if (length < 0) {
      note_null(place);
      continue;
    }
    FoundObject row{holder, nullptr, static_cast<int>(position)};
    row.node = place.found.empty()
                   ? with_object(row, [&](Handle one) { return classify(one, place); })
                   : place.found.front();
    if (row.node == nullptr) return;
    if (length <= longest_packed) continue;
    if (longest_packed >= 0) spend(tuning::kTimePerBatchedRow);
    std::optional<std::size_t> index = find(row, hash);
    if (index) {
      meet_again(*index, *row.node);
    } else {
      index = add(row, length);
      by_hash_.add(hash, *index);
      visit_primitives(*index, *row.node);
    }
    if (longest_packed >= 0) {
      long_rows.push_back(*index);
    } else {
      link_element(array_index, first + position, *index);
    }
  }
  if (longest_packed < 0 || place.found.empty()) return;
  const Node& node = *place.found.front();
  const int elements =
      image_.packed_rows.add({found_.size(), array_index, first, compiler::width(node.element_type),
                              std::move(long_rows), std::pmr::vector<std::int16_t>(&memory_)},
                             rows, longest_packed);
  HeapImage::Object& batch = image_.objects[add({holder, &node}, elements)];
  batch.kind = Kind::kRows;
  batch.read = node.elements.read;
}

void HeapWalk::note_read(const Slot& slot) {
  read_out_of_order_ |= slot.watched && has_read_plain_;
  has_read_plain_ |= !slot.watched && (slot.field == nullptr || !slot.field->is(compiler::kFinal));
}

void HeapWalk::visit_update(std::size_t index, const Slot& slot) {
  if (!slot.offset) return;
  HeapImage::Object& object = image_.objects[index];
  object.read = true;
  const compiler::Update& update = update_of(slot);
  fill_with_identity(
      update,
      std::span(image_.records).subspan(object.start + *slot.offset, compiler::width(update.type)));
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

void HeapWalk::check_native_overlaps() const {
  const std::byte* used_up_to = nullptr;
  const std::byte* written_up_to = nullptr;
  for (const auto& [memory, index] : native_) {
    const HeapImage::Object& object = image_.objects[index];
    if (memory.second == 0 || (!object.read && !object.written)) continue;
    if (std::less()(memory.first, object.written ? used_up_to : written_up_to)) {
      throw compiler::Refusal(
          "the code writes to a buffer or segment that partly overlaps another; use one of them "
          "for that memory");
    }
    const std::byte* end = memory.first + memory.second;
    used_up_to = std::max(used_up_to, end, std::less());
    if (object.written) written_up_to = std::max(written_up_to, end, std::less());
  }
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
  count_references(1, tuning::kTimePerReference);
  if (found && found_[index].met_as_other && !found_[*found].node->is_array()) {
    note_shared_reference();
  }
  if (found && slot.input) image_.links_in_inputs.push_back({*slot.input, *found});
  if (found && slot.offset) image_.links_in_records.push_back({in_records, *found});
}

}  // namespace offload

// The walk's way through arrays of references.
#include <algorithm>
#include <utility>

#include "generated/launch_block.hpp"
#include "heap/heap_walk.hpp"
#include "heap/reach.hpp"
#include "plan/tuning.hpp"

namespace offload {
namespace {

using compiler::Node;
using compiler::Place;
using compiler::Type;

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
    object.kind = HeapImage::Kind::kRowsOf;
  }
  object.has_packed_rows |= longest_packed >= 0;
  if (longest_packed < 0) {
    if (std::exchange(object.kind, HeapImage::Kind::kRecord) == HeapImage::Kind::kRowsOf) {
      object.start = image_.records.size();
      image_.records.resize(object.start + object.bytes);
    }
    reserve_more(found_, count);
    reserve_more(image_.objects, count);
    reserve_more(image_.links_in_records, count);
    if (batched) by_hash_.reserve(count);
  }
  if (batched) return visit_batches(array, index, {first, end}, place, longest_packed);
  for (int position = first; position < end && !stopped(); ++position) {
    Handle target = heap_.element(array, position);
    if (node.elements.watched)
      watch_.add_element(array, position, target == nullptr ? nullptr : hold_.keep(target));
    if (const auto found = follow(target, place))
      link_element(index, static_cast<std::size_t>(position), *found);
  }
}

void HeapWalk::visit_batches(Handle array, std::size_t index, std::pair<int, int> part,
                             Place& place, int longest_packed) {
  const auto [first, end] = part;
  const LocalHandle survey(heap_, heap_.survey_rows(array, first, end - first, longest_packed));
  std::vector<HeapReader::Row> rows;
  for (int from = first, batch = 0; from < end && !stopped(); from += tuning::kMostBatchedRows) {
    rows.resize(static_cast<std::size_t>(std::min(end - from, tuning::kMostBatchedRows)));
    Handle holder = hold_.keep(LocalHandle(heap_, heap_.describe_rows(survey, batch++, rows)));
    visit_rows(holder, rows, index, static_cast<std::size_t>(from), place, longest_packed);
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

void HeapWalk::visit_rows(Handle holder, std::span<const HeapReader::Row> rows,
                          std::size_t array_index, std::size_t first, Place& place,
                          int longest_packed) {
  constexpr std::size_t kLookAhead = 8;

  std::pmr::vector<std::size_t> long_rows(&memory_);
  for (std::size_t position = 0; position < rows.size(); ++position) {
    if (longest_packed < 0 && position + kLookAhead < rows.size())
      by_hash_.prefetch(rows[position + kLookAhead].identity_hash);
    const auto [length, hash] = rows[position];
    if (length < 0) {
      note_null(place);
      continue;
    }
    if (length <= longest_packed && !place.found.empty()) continue;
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
  batch.kind = HeapImage::Kind::kRows;
  batch.read = node.elements.read;
}

}  // namespace offload

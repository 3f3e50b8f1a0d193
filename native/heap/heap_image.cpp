#include "heap/heap_image.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "heap/updates.hpp"
#include "plan/tuning.hpp"

namespace offload {
namespace {

constexpr std::size_t kCacheLine = 128;

enum SectionIndex : std::uint8_t { kUnused, kOnlyRead, kBoth, kOnlyWritten, kSections };

struct Section {
  std::size_t bytes;
  std::size_t objects;
};

SectionIndex section_of(const HeapImage::Object& object) {
  if (object.read) return object.written ? kBoth : kOnlyRead;
  return object.written ? kOnlyWritten : kUnused;
}

void add(const HeapImage::Object& object, HeapImage::Tally& tally) {
  const auto count = static_cast<std::size_t>(object.count);
  tally.objects += count;
  tally.bytes += object.bytes;
  tally.elements += static_cast<std::size_t>(object.length);
  if (object.kind == HeapImage::Kind::kArray) ++tally.arrays;
  tally.arrays += count / tuning::kSurveyedObjectsPerArray;
  if (object.is_native) ++tally.native;
  if (object.kind == HeapImage::Kind::kSurveyed) tally.surveyed += count;
}

/// The bytes that the elements at some positions may touch, as far as they lie within `limits`.
Range bytes_touched(const HeapImage::Affine& array, Range positions, Range limits) {
  const auto at = [&](std::int64_t base, std::size_t position) {
    const std::int64_t byte = base + array.stride * static_cast<std::int64_t>(position);
    return std::clamp(static_cast<std::size_t>(std::max<std::int64_t>(byte, 0)), limits.start,
                      limits.end);
  };
  return {at(array.start, positions.start), at(array.end, positions.end - 1)};
}

}  // namespace

void HeapImage::narrow(const Affine& array, std::size_t count, bool keep_front) {
  Object& object = objects[array.object];
  const Range kept = bytes_touched(array, {0, count}, {0, object.bytes});
  object.start = keep_front ? 0 : kept.start - kept.start % kCacheLine;
  // A load with a negative index reads the spare element, just behind the whole array.
  object.bytes = (array.start < 0 ? object.bytes : kept.end) - object.start;
  if (object.kind == Kind::kArray && kept.bytes() >= 2 * tuning::kLeastLaunchBytes &&
      (object.read || object.written))
    affine_.push_back(array);
}

Range HeapImage::touched(const Affine& array, Range positions) const {
  const Object& object = objects[array.object];
  const Range kept = bytes_touched(array, positions, {object.start, object.start + object.bytes});
  return {object.offset + kept.start - object.start, object.offset + kept.end - object.start};
}

void HeapImage::keep(std::size_t index, DevicePointer start) {
  objects[index].is_kept = true;
  objects[index].resident = start;
  std::erase_if(affine_, [&](const Affine& array) { return array.object == index; });
}

void HeapImage::lay_out() {
  read_tally_ = written_tally_ = kept_read_tally_ = kept_written_tally_ = {};
  residents_.clear();
  // There may be millions of objects, so they are gone through only twice.
  std::array<Section, kSections> sections{};
  for (std::size_t index = 0; index < objects.size(); ++index) {
    Object& object = objects[index];
    if (object.read) add(object, read_tally_);
    if (object.written) add(object, written_tally_);
    if (object.is_kept && object.read) add(object, kept_read_tally_);
    if (object.is_kept && object.written) add(object, kept_written_tally_);
    if (object.kind == Kind::kResident) residents_.push_back(index);
    if (object.lies_elsewhere()) continue;
    // A part's objects have their addresses already.
    if (!object.read && !object.written && object.kind != Kind::kSurveyed) object.bytes = 0;
    Section& section = sections.at(section_of(object));
    object.offset =
        round_up(section.bytes, object.bytes >= 8 * kCacheLine ? kCacheLine : alignof(java::Ref));
    // An address is an identity, so even an empty object takes room.
    section.bytes = object.offset + std::max<std::size_t>(object.bytes, 1);
    ++section.objects;
  }

  // What precedes each section, and what they all come to.
  std::array<Section, kSections + 1> before{};
  for (std::size_t section = 0; section < kSections; ++section) {
    const auto [bytes, count] = sections.at(section);
    before.at(section + 1) = {before.at(section).bytes + round_up(bytes, kWrittenAlignment),
                              before.at(section).objects + count};
  }
  sent_ = {before[kOnlyRead].bytes, before[kOnlyWritten].bytes};
  written_ = {before[kBoth].bytes, before.back().bytes};

  by_offset_.resize(before.back().objects);
  for (std::size_t index = 0; index < objects.size(); ++index) {
    Object& object = objects[index];
    if (object.lies_elsewhere()) continue;
    Section& earlier = before.at(section_of(object));
    object.offset += earlier.bytes;
    by_offset_[earlier.objects++] = index;
  }
}

std::span<const std::size_t> HeapImage::objects_in(Range range) const {
  const auto first = std::ranges::partition_point(by_offset_, [&](std::size_t index) {
    return objects[index].offset + objects[index].bytes <= range.start;
  });
  return {first, std::partition_point(first, by_offset_.end(), [&](std::size_t index) {
            return objects[index].offset < range.end;
          })};
}

java::Ref HeapImage::reference_to(std::size_t index) const {
  const Object& object = objects[index];
  DevicePointer data =
      object.lies_elsewhere() ? object.resident : base_ + object.offset - object.left_out();
  return {reinterpret_cast<char*>(data), object.length, object.class_id};
}

void HeapImage::link(DevicePointer base) {
  base_ = base;
  const auto fill = [&](std::span<std::byte> memory, std::span<const Link> links) {
    for (const auto& [at, index] : links) {
      const java::Ref reference = reference_to(index);
      std::memcpy(&memory[at], &reference, sizeof reference);
    }
  };
  fill(inputs, links_in_inputs);
  fill(records, links_in_records);
}

void HeapImage::read(HeapBytes& heap, Range range, std::byte* to, CopyStyle style) const noexcept {
  for (const std::size_t index : objects_in(range)) {
    const Object& object = objects[index];
    const std::size_t start = std::max(range.start, object.offset);
    const std::size_t end = std::min(range.end, object.offset + object.bytes);
    const std::span part(to + (start - range.start), end - start);
    const std::size_t from = object.start + start - object.offset;
    if (part.empty()) continue;
    if (object.snapshot != nullptr) {
      std::memcpy(part.data(), object.snapshot + (start - object.offset), part.size());
    } else if (object.kind == Kind::kArray || object.kind == Kind::kSurveyed) {
      heap.read_array(index, from, part, style);
    } else if (object.kind == Kind::kUpdated) {
      fill_with_identity(updated_arrays.at(index), part);

    } else {
      std::memcpy(part.data(), &records[from], part.size());
    }
  }
}

}  // namespace offload

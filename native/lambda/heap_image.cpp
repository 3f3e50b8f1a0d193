#include "lambda/heap_image.hpp"

#include <algorithm>
#include <cstring>
#include <exception>

#include "device/units.hpp"
#include "generated/launch_block.hpp"

namespace offload {
namespace {

constexpr std::size_t kCacheLine = 128;

}  // namespace

void HeapImage::lay_out() {
  std::size_t end = 0;
  const auto place = [&](bool read, bool written) {
    const std::size_t start = end;
    for (std::size_t index = 0; index < objects.size(); ++index) {
      Object& object = objects[index];
      if (object.kind == Kind::kResident || object.read != read || object.written != written)
        continue;
      if (!read && !written) object.bytes = 0;
      object.offset =
          round_up(end, object.bytes >= 8 * kCacheLine ? kCacheLine : alignof(java::Ref));
      // An address is an identity, so even an empty object takes room.
      end = object.offset + std::max<std::size_t>(object.bytes, 1);
      by_offset_.push_back(index);
    }
    end = round_up(end, kWrittenAlignment);
    return Range{start, end};
  };
  by_offset_.reserve(objects.size());
  place(false, false);
  const Range only_read = place(true, false);
  const Range both = place(true, true);
  sent_ = {only_read.start, both.end};
  written_ = {both.start, place(false, true).end};
}

std::span<const std::size_t> HeapImage::objects_in(Range range) const {
  const auto first = std::ranges::partition_point(by_offset_, [&](std::size_t index) {
    return objects[index].offset + objects[index].bytes <= range.start;
  });
  return {first, std::partition_point(first, by_offset_.end(), [&](std::size_t index) {
            return objects[index].offset < range.end;
          })};
}

void HeapImage::link(DevicePointer base) {
  const auto fill = [&](std::vector<std::byte>& memory, const std::vector<Link>& links) {
    for (const auto& [at, index] : links) {
      const Object& object = objects[index];
      const std::size_t left_out = object.kind == Kind::kArray ? object.start : 0;
      DevicePointer data = object.kind == Kind::kResident ? object.resident : base + object.offset;
      const java::Ref reference{reinterpret_cast<char*>(data) - left_out, object.length,
                                object.class_id};
      std::memcpy(&memory[at], &reference, sizeof reference);
    }
  };
  fill(inputs, links_in_inputs);
  fill(records, links_in_records);
}

void SentImage::read(std::size_t offset, std::span<std::byte> to, CopyStyle style) noexcept {
  const HeapImage::Range wanted{image_.sent().start + offset,
                                image_.sent().start + offset + to.size()};
  for (const std::size_t index : image_.objects_in(wanted)) {
    const HeapImage::Object& object = image_.objects[index];
    const std::size_t start = std::max(wanted.start, object.offset);
    const std::size_t end = std::min(wanted.end, object.offset + object.bytes);
    const std::span part = to.subspan(start - wanted.start, end - start);
    const std::size_t from = object.start + start - object.offset;
    if (part.empty()) continue;
    if (object.kind == HeapImage::Kind::kArray) {
      heap_.read_array(index, from, part, style);
    } else {
      std::memcpy(part.data(), &image_.records[from], part.size());
    }
  }
}

void SentImage::write(std::size_t /*offset*/, std::span<const std::byte> /*from*/,
                      CopyStyle /*style*/) noexcept {
  std::terminate();
}

}  // namespace offload

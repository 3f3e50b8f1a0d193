#include "lambda/launches.hpp"

#include "device/units.hpp"

namespace offload {
namespace {

// Arrays are cut at multiples of this in the image, so every part holds whole elements.
constexpr std::size_t kCutBytes = 4 * kKiB;

}  // namespace

Launches::Launches(const HeapImage& image, std::size_t elements, std::size_t length)
    : image_(image), elements_(elements), length_(length), needs_(divide_up(elements, length)) {
  struct Unsent {
    const HeapImage::Affine* array;
    Range range;
  };
  std::vector<Unsent> unsent;
  for (const HeapImage::Affine& array : image.affine()) {
    const HeapImage::Object& object = image.objects[array.object];
    if (count() == 1 || !object.read) continue;
    const std::size_t end = object.offset + object.bytes;
    unsent.push_back({&array, {round_up(object.offset, kCutBytes), end - end % kCutBytes}});
  }
  std::ranges::sort(unsent, {}, [](const Unsent& one) { return one.range.start; });

  std::size_t start = image.sent().start;
  for (const Unsent& one : unsent) {
    sent_.add({start, one.range.start});
    start = one.range.end;
  }
  sent_.add({start, image.sent().end});

  for (std::size_t launch = 0; launch < count(); ++launch) {
    for (auto& [array, range] : unsent) {
      const std::size_t touched = image.touched(*array, this->elements(launch)).end;
      const std::size_t cut =
          launch + 1 == count() ? range.end
                                : std::clamp(round_up(touched, kCutBytes), range.start, range.end);
      sent_.add({range.start, cut});
      range.start = cut;
    }
    needs_[launch] = sent_.bytes();
  }
}

std::vector<Range> Launches::finished_by(std::size_t launch) const {
  std::vector<Range> finished;
  for (const HeapImage::Affine& array : image_.affine()) {
    const HeapImage::Object& object = image_.objects[array.object];
    if (!object.written) continue;
    const Range later{elements(launch).end, elements_};
    finished.push_back({object.offset, image_.touched(array, later).start});
  }
  return finished;
}

}  // namespace offload

// The walk's way with long arrays of references that stay on the card.
#include <algorithm>
#include <limits>

#include "heap/heap_walk.hpp"
#include "heap/unshared_rows.hpp"
#include "plan/patience.hpp"
#include "plan/tuning.hpp"

namespace offload {
namespace {

int as_count(std::size_t count) {
  return static_cast<int>(std::min<std::size_t>(count, std::numeric_limits<int>::max()));
}

}  // namespace

HeapWalk::TakenTables HeapWalk::offer_to_shelf(std::vector<SurveyedTable>& tables) {
  TakenTables taken;
  taken_ = 0;
  if (shelf_ == nullptr || !shapes_) return taken;
  shelf_->start_over();
  if (std::ranges::count(image_.objects, HeapImage::Kind::kResident, &HeapImage::Object::kind) > 0)
    return taken;
  std::erase_if(tables, [&, shapes = &*shapes_](const SurveyedTable& table) {
    const auto size = [](int number) { return static_cast<std::size_t>(number); };
    const LongTable offered{table.object,
                            found_[table.object].handle,
                            size(image_.objects[table.object].length),
                            {size(table.first), size(table.end)},
                            shapes,
                            table.shape};
    const std::optional<Shelf::Taken> kept =
        offered.reached.is_empty() ? std::nullopt
                                   : shelf_->take(offered, [&] { return estimate(offered); });
    if (kept) taken.emplace_back(table.object, *kept);
    return kept.has_value();
  });
  taken_ = taken.size();
  return taken;
}

/// One more object stands for all that each leads to.
void HeapWalk::add_taken(const TakenTables& taken) {
  for (const auto& [index, kept] : taken) {
    HeapImage::Object& table = image_.objects[index];
    table.kind = HeapImage::Kind::kSurveyed;
    table.is_kept = true;
    table.bytes = 0;
    found_.push_back({nullptr, found_[index].node});
    image_.objects.push_back({.kind = HeapImage::Kind::kSurveyed,
                              .read = kept.read,
                              .written = kept.written,
                              .is_kept = true,
                              .length = as_count(kept.size.elements),
                              .count = as_count(std::max<std::size_t>(kept.size.objects, 1)),
                              .bytes = kept.size.bytes});
  }
}

std::optional<GraphSize> HeapWalk::estimate(LongTable table) {
  constexpr std::size_t kSample = tuning::kSampledElements;
  /// A sample that leads to more than this for each element has run into the rest of its graph.
  constexpr std::size_t kMostSharedEach = 16;
  const std::size_t reached = table.reached.bytes();
  const std::size_t middle = table.reached.start + reached / 2;
  table.reached = {middle, middle + kSample};
  const std::unique_ptr<HeapSurvey> survey = survey_within_time(table);
  if (survey == nullptr) return std::nullopt;
  std::map<std::optional<std::size_t>, GraphSize> by_shape;
  const std::vector<HeapSurvey::Part> parts = survey->parts();
  for (const HeapSurvey::Part& part : std::span(parts).subspan(1)) {
    by_shape[part.shape].bytes += part.bytes;
    by_shape[part.shape].objects += part.objects;
  }
  GraphSize all{.bytes = reached * sizeof(java::Ref)};
  for (auto [shape, size] : by_shape) {
    // A few shared objects are probably all that there are.
    if (!shape || (size.objects >= kSample / 2 && size.objects <= kSample * kMostSharedEach))
      size = size.times(static_cast<double>(reached) / kSample);
    all.bytes += size.bytes;
    all.objects += size.objects;
    all.elements += size.bytes / table.shapes->narrowest_element();
    all.walk += usual_time(size.objects, shape ? size.objects : 0) / threads_;
  }
  return all;
}

std::unique_ptr<HeapSurvey> HeapWalk::survey_alone(const LongTable& table) {
  time_left_ = kForever;
  return survey_within_time(table);
}

void HeapWalk::with_rows_copied(const LongTable& table, const std::function<void()>& action) {
  if (!shapes_) return action();
  std::map<std::size_t, int> lengths = unshared_rows(heap_, table);
  shapes_->swap_longest_copied(lengths);
  try {
    action();
  } catch (...) {
    shapes_->swap_longest_copied(lengths);
    throw;
  }
  shapes_->swap_longest_copied(lengths);
}

std::unique_ptr<HeapSurvey> HeapWalk::survey_within_time(const LongTable& table) {
  const std::optional<std::size_t> target = table.shapes->shapes()[table.shape].elements;
  const std::size_t shared = target ? table.shapes->fanout_of(*target).shared : 0;
  std::unique_ptr<HeapSurvey> survey =
      heap_.new_survey(*table.shapes, {.known = 1, .shared = shared * table.reached.bytes()});
  survey->add_known(0, table.array, image_.objects[table.object].class_id);
  survey->add_table(table.array, table.shape, static_cast<int>(table.reached.start),
                    static_cast<int>(table.reached.end));
  run(*survey);
  const bool fits =
      survey->misfit_targets().empty() && survey->conflicts().empty() && survey->meetings().empty();
  return fits ? std::move(survey) : nullptr;
}

void HeapWalk::add_guest(std::size_t table, HeapSurvey& kept) {
  found_[table].part = survey()->add_guest(kept);
}

}  // namespace offload

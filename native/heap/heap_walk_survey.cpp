// The walk's way through long arrays of references, which it leaves to a HeapSurvey.
#include <algorithm>
#include <limits>

#include "heap/heap_walk.hpp"
#include "heap/shapes.hpp"
#include "plan/tuning.hpp"

namespace offload {
namespace {

using compiler::Node;

/// Each follows an object that both the walk and the last survey have met. Few calls need two.
constexpr int kMostSurveys = 4;

/// Two slots in the survey's table of identities.
constexpr std::size_t kBytesToShare = 16;

std::map<const compiler::Class*, int> shortest_written(const HeapImage& image,
                                                       std::span<const FoundObject> found) {
  std::map<const compiler::Class*, int> shortest;
  for (std::size_t index = 0; index < found.size(); ++index) {
    const HeapImage::Object& object = image.objects[index];
    if (!object.written || !found[index].node->is_array()) continue;
    int& least = shortest.try_emplace(found[index].node->type, object.length).first->second;
    least = std::min(least, object.length);
  }
  return shortest;
}

}  // namespace

Nanos HeapWalk::usual_time(std::size_t objects, std::size_t shared) {
  return tuning::kTimePerSurveyedObject * static_cast<double>(objects) +
         tuning::kTimePerSharedObject * static_cast<double>(shared);
}

void HeapWalk::survey_tables() {
  for (int round = 0; fits_ && (!tables_.empty() || (graph_.has_results && learner_ == nullptr));
       ++round) {
    if (round == kMostSurveys) {
      may_survey_ = false;
      must_start_again_ = true;
      return;
    }
    const auto start = Clock::now();
    Shapes& shapes = shapes_.emplace(graph_);
    std::vector<SurveyedTable> surveyed = plan_tables(shapes);
    const auto written = shortest_written(image_, found_);
    shapes.choose_copies(shortest_not_to_copy(shapes));
    const TakenTables taken = offer_to_shelf(surveyed);
    if (std::ranges::any_of(shapes.shapes(), &ObjectShape::is_aliased)) note_alias();
    if (surveyed.empty() && !graph_.has_results) {
      hold_.keep(std::unique_ptr<HeapSurvey>());
      return add_taken(taken);
    }
    known_ = objects_to_know(shapes);
    HeapSurvey& survey = start_survey(shapes, surveyed);
    run(survey);
    slowness_ += Clock::now() - start;
    learn_from(survey, shapes);
    if (!fits_) return;

    const auto tables = tables_;
    for (const auto& [number, shape] : survey.meetings()) {
      for (const Node* node : shapes.shapes()[shape].nodes) meet_again(known_[number], *node);
    }
    while (!stopped() && visit_next()) {
    }
    if (tables == tables_ && written == shortest_written(image_, found_) &&
        known_ == objects_to_know(shapes)) {
      add_parts(survey, shapes, surveyed);
      return add_taken(taken);
    }
  }
}

std::map<const compiler::Class*, int> HeapWalk::shortest_not_to_copy(const Shapes& shapes) const {
  std::map<const compiler::Class*, int> shortest = shortest_written(image_, found_);
  for (const ObjectShape& shape : shapes.shapes()) {
    if (shelf_ == nullptr || !shape.has_primitives()) continue;
    if (const std::optional<int> deferred = shelf_->shortest_deferred(shape.node().element_type)) {
      int& least = shortest.try_emplace(shape.node().type, *deferred).first->second;
      least = std::min(least, *deferred);
    }
  }
  return shortest;
}

std::vector<std::size_t> HeapWalk::objects_to_know(const Shapes& shapes) const {
  std::map<const compiler::Class*, bool> may_share;
  std::vector<std::size_t> known;
  for (std::size_t index = 0; index < found_.size(); ++index) {
    const FoundObject& object = found_[index];
    if (object.handle == nullptr || object.node->origin != Node::Origin::kHeap) continue;
    const auto [verdict, is_new] = may_share.try_emplace(object.node->type);
    if (is_new) verdict->second = shapes.may_share(*object.node->type);
    if (verdict->second || object.escapes) known.push_back(index);
  }
  return known;
}

std::vector<HeapWalk::SurveyedTable> HeapWalk::plan_tables(Shapes& shapes) const {
  std::vector<SurveyedTable> planned;
  for (const auto& [index, nodes] : tables_) {
    const int length = image_.objects[index].length;
    SurveyedTable& table = planned.emplace_back(SurveyedTable{index, shapes.add(nodes), length, 0});
    for (const Node* node : nodes) {
      const auto [first, end] = reached_part(*node, length);
      table.first = std::min(table.first, first);
      table.end = std::max(table.end, end);
    }
    if (learns_from_sample_ &&
        std::cmp_greater_equal(table.end - table.first, tuning::kLeastSampled))
      table.end = table.first + static_cast<int>(tuning::kSampledElements);
  }
  return planned;
}

HeapSurvey& HeapWalk::start_survey(const Shapes& shapes, std::span<SurveyedTable> tables) {
  SurveyTerms terms{.known = known_.size(), .learns = learner_ != nullptr};
  Nanos alone{};
  for (const SurveyedTable& table : tables) {
    const std::optional<std::size_t> target = shapes.shapes()[table.shape].elements;
    if (!target) continue;
    const auto count = static_cast<std::size_t>(table.end - table.first);
    const Shapes::Fanout each = shapes.fanout_of(*target);
    terms.shared += count * each.shared;
    alone += usual_time(count * each.objects, count * each.shared);
  }
  spend(alone * tuning::kLeastCostOfSurveyed / threads_);
  memory_.count(terms.shared * kBytesToShare);
  HeapSurvey& survey = *hold_.keep(heap_.new_survey(shapes, terms));
  for (std::size_t number = 0; const std::size_t index : known_)
    survey.add_known(number++, found_[index].handle, image_.objects[index].class_id);
  for (SurveyedTable& table : tables)
    table.part = survey.add_table(found_[table.object].handle, table.shape, table.first, table.end);
  if (!is_beside_its_call() && alone * tuning::kColdSlowness > time_left_ &&
      survey.pending() > tuning::kBatchesPerHelper && !survey.is_warm())
    throw ColdWalkTooLong();
  return survey;
}

void HeapWalk::run(HeapSurvey& survey) {
  bool is_first = true;
  while (std::size_t batches = survey.pending()) {
    // The first ones have been paid for.
    if (!std::exchange(is_first, false)) {
      spend(tuning::kTimePerSharedObject * static_cast<double>(batches * tuning::kObjectsInBatch) /
            threads_);
    }
    const bool are_few = batches <= tuning::kBatchesPerHelper;
    for (; batches > 0 && (are_few || !survey.is_warm()); --batches) {
      if (!are_few && is_beside_its_call() && heap_.call_has_ended()) throw ColdWalkCutOff();
      hold_.check_call_runs();
      survey.visit_next();
    }
    if (batches == 0) continue;
    CopyPool::Batch visits(copy_pool_(), batches, (batches - 1) / tuning::kBatchesPerHelper,
                           [&](std::size_t /*batch*/) { survey.visit_next(); });
    visits.release(batches);
    do hold_.check_call_runs();
    while (visits.run_one_piece());
    visits.run_all();
  }
}

void HeapWalk::learn_from(HeapSurvey& survey, const Shapes& shapes) {
  const std::vector<std::size_t> targets = survey.misfit_targets();
  if (!targets.empty() && !note_misfit()) return;
  // In an order that depends on no timing, so that the kernel's source is always the same.
  std::multimap<std::pair<std::size_t, std::string>, compiler::Class*> lacking;
  for (std::size_t position = 0; position < targets.size(); ++position) {
    const LocalHandle object(heap_, survey.misfit(position));
    compiler::Class* type = object == nullptr ? nullptr : &learner_->class_of(object);
    lacking.insert({{targets[position], type == nullptr ? "" : type->name()}, type});
  }
  for (const auto& [key, type] : lacking) {
    for (compiler::Place* place : shapes.targets()[key.first].places) {
      if (type == nullptr) {
        place->contents.insert(compiler::kNull);
      } else if (std::ranges::find(place->found, type, &Node::type) == place->found.end()) {
        graph_.add_found(*place, *type);
      }
    }
  }
  for (const auto& [one, other] : survey.conflicts()) {
    if (!note_misfit()) return;
    std::vector<const Node*> nodes = shapes.shapes()[one].nodes;
    nodes.insert(nodes.end(), shapes.shapes()[other].nodes.begin(),
                 shapes.shapes()[other].nodes.end());
    graph_.make_twins(nodes);
  }
}

void HeapWalk::add_parts(HeapSurvey& survey, const Shapes& shapes,
                         std::span<const SurveyedTable> tables) {
  const std::vector<HeapSurvey::Part> parts = survey.parts();
  const std::size_t element_bytes = shapes.narrowest_element();

  auto table = tables.begin();
  for (std::size_t number = 0; number < parts.size(); ++number) {
    const HeapSurvey::Part& part = parts[number];
    const ObjectShape& shape = shapes.shapes()[part.shape.value_or(0)];
    memory_.count(part.overhead);
    slowness_ -= usual_time(part.objects, part.shape ? part.objects : 0) / threads_;
    const bool is_known = table != tables.end() && table->part == number;
    const std::size_t index = is_known ? table->object : found_.size();
    if (!is_known) {
      found_.push_back({nullptr, &shape.node()});
      image_.objects.push_back({.length = static_cast<int>(std::min<std::size_t>(
                                    part.bytes / element_bytes, std::numeric_limits<int>::max())),
                                .bytes = part.bytes});
    }
    found_[index].part = number;
    HeapImage::Object& object = image_.objects[index];
    object.kind = HeapImage::Kind::kSurveyed;
    object.count = static_cast<int>(part.objects);
    object.read = !part.shape || shape.read;
    object.written = part.shape && shape.written;
    if (!is_known) continue;
    const bool keeps_front = std::ranges::any_of(tables_.at(index), &Node::needs_own_address);
    object.start = keeps_front ? 0 : static_cast<std::size_t>(table->first) * sizeof(java::Ref);
    object.bytes = static_cast<std::size_t>(table->end) * sizeof(java::Ref) - object.start;
    ++table;
  }
}

}  // namespace offload

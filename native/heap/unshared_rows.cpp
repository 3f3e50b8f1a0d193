#include "heap/unshared_rows.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "plan/tuning.hpp"

namespace offload {
namespace {

/// If so many elements have no such row, the rest are taken to have none.
constexpr std::size_t kFirstPairs = 16;

class RowSample {
 public:
  RowSample(HeapReader& heap, const Shapes& shapes) : heap_(heap), shapes_(shapes) {}

  void follow(Handle object, std::size_t target_number) {
    const Target& target = shapes_.targets()[target_number];
    const compiler::Node* node =
        object == nullptr ? nullptr : heap_.node_of(object, target.places.front()->found);
    for (const std::size_t number : target.shapes) {
      if (node != nullptr && shapes_.shapes()[number].node().type == node->type)
        visit(object, number);
    }
  }

  [[nodiscard]] bool is_empty() const { return longest_.empty(); }
  std::map<std::size_t, int> unshared() && {
    for (const std::size_t shape : shared_) longest_.erase(shape);
    return std::move(longest_);
  }

 private:
  void visit(Handle object, std::size_t number) {
    const ObjectShape& shape = shapes_.shapes()[number];
    if (shape.longest_copied < 0) return;
    for (const ObjectShape::Member& member : shape.members) {
      if (member.target)
        follow(LocalHandle(heap_, heap_.reference_field(object, *member.field)), *member.target);
    }
    if (!shape.has_primitives()) return;
    const int length = heap_.length(object, *shape.node().type);
    if (length <= shape.longest_copied || length > shape.longest_copyable) return;
    longest_[number] = std::max(longest_[number], length);
    if (!hashes_.insert(heap_.identity_hash(object)).second) shared_.insert(number);
  }

  HeapReader& heap_;
  const Shapes& shapes_;
  std::map<std::size_t, int> longest_;
  std::set<std::size_t> shared_;
  std::set<std::int32_t> hashes_;
};

}  // namespace

/// By the birthday bound, the sample probably has some row twice if each is used twice. It is of
/// neighbours, since those are the likeliest to share.
std::map<std::size_t, int> unshared_rows(HeapReader& heap, const LongTable& table) {
  const std::optional<std::size_t> target = table.shapes->shapes()[table.shape].elements;
  const std::size_t count = table.reached.bytes();
  if (!target || count < tuning::kFewestUnsharedRows) return {};
  const auto pairs = static_cast<std::size_t>(2 * std::sqrt(count));
  RowSample sample(heap, *table.shapes);
  // The same data is to get the same layout.
  std::minstd_rand random(static_cast<std::uint32_t>(count));
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    if (pair == kFirstPairs && sample.is_empty()) break;
    const std::size_t first =
        table.reached.start + pair * count / pairs + random() % (count / pairs - 1);
    for (const std::size_t position : {first, first + 1}) {
      sample.follow(LocalHandle(heap, heap.element(table.array, static_cast<int>(position))),
                    *target);
    }
  }
  return std::move(sample).unshared();
}

}  // namespace offload

#include "keep/graph_form.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <string_view>

namespace offload {

GraphForm::GraphForm(const Shapes& all, std::size_t root) {
  number_of(all, all.shapes()[root]);
  std::set<std::size_t> widths;
  bool writes_only_rows = true;
  for (const ObjectShape* shape : shapes) {
    if (shape->has_primitives() && shape->width() > 0) widths.insert(shape->width());
    is_written |= shape->written;
    writes_only_rows &= !shape->written || shape->has_primitives();
  }
  if (is_written && writes_only_rows && widths.size() == 1) written_width = *widths.begin();
}

std::size_t GraphForm::number_of(const Shapes& all, const ObjectShape& shape) {
  const auto number = static_cast<std::size_t>(std::ranges::find(shapes, &shape) - shapes.begin());
  if (number < shapes.size()) {
    is_nested |= number == 0;
    return number;
  }
  shapes.push_back(&shape);
  std::vector<const ObjectShape::Member*> members;
  for (const ObjectShape::Member& member : shape.members) {
    if (member.read) members.push_back(&member);
  }
  std::ranges::sort(members, {},
                    [](const ObjectShape::Member* member) { return member->field->id; });
  layout.insert(layout.end(), {static_cast<std::uintptr_t>(shape.node().class_id), shape.width(),
                               members.size()});
  for (const ObjectShape::Member* member : members) {
    layout.insert(layout.end(), {reinterpret_cast<std::uintptr_t>(member->field->id),
                                 member->offset.value_or(SIZE_MAX)});
    add_target(all, member->target);
  }
  add_target(all, shape.elements);
  return number;
}

void GraphForm::add_target(const Shapes& all, std::optional<std::size_t> target) {
  if (!target) return layout.push_back(SIZE_MAX);
  std::vector<std::size_t> allowed = all.targets()[*target].shapes;
  std::ranges::sort(allowed, {},
                    [&](std::size_t shape) { return all.shapes()[shape].node().class_id; });
  layout.insert(layout.end(), {allowed.size(), all.targets()[*target].allows_null ? 1U : 0U});
  for (const std::size_t shape : allowed) {
    const std::size_t number = number_of(all, all.shapes()[shape]);
    layout.push_back(number);
  }
}

std::size_t GraphForm::digest() const {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(layout.data()), layout.size() * sizeof(std::uintptr_t)});
}

}  // namespace offload

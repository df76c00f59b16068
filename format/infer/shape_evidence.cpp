#include "format/infer/shape_evidence.hpp"

#include <set>

#include "data/utf8.hpp"

namespace swell {

ShapeEvidence* ShapeEvidence::child(Text key) {
  if (const auto found = places_.find(key); found != places_.end())
    return children_[found->second].evidence.get();
  if (members_left_ == 0) return nullptr;
  --members_left_;
  places_.emplace(key, children_.size());
  children_.push_back(
      {std::string(key), std::make_unique<ShapeEvidence>(conventions_, members_left_)});
  return children_.back().evidence.get();
}

void ShapeEvidence::observe(JsonView json) {
  using Kind = JsonView::Kind;
  if (json.kind() == Kind::null) return;
  const Shape shape = json.kind() == Kind::array    ? Shape::array
                      : json.kind() == Kind::object ? Shape::object
                                                    : Shape::scalar;
  shape_ = shape_ == Shape::unknown || shape_ == shape ? shape : Shape::mixed;
  if (shape_ == Shape::scalar) return scalars_.observe(cell_of(json, unescaped_));
  for (JsonView::Children children(json); shape_ != Shape::mixed && children.next();) {
    if (ShapeEvidence* evidence =
            child(shape == Shape::object ? children.key().as_text(unescaped_) : "")) {
      evidence->observe(children.value());
    } else {
      shape_ = Shape::mixed;
    }
  }
}

DataType ShapeEvidence::type(DataType valueless) const {
  if (shape_ == Shape::unknown) return valueless;
  if (shape_ == Shape::scalar) {
    // Items are read with no notation of their own.
    return scalars_.notation(0).order == DateOrder::unknown ? scalars_.type(TypeId::json)
                                                            : TypeId::string;
  }
  if (shape_ == Shape::array) {
    if (children_.empty()) return DataType::list_of(valueless);
    const ShapeEvidence& items = *children_[0].evidence;
    const DataType item = items.type(valueless);
    return item == TypeId::json && items.shape_ != Shape::unknown ? item : DataType::list_of(item);
  }
  if (shape_ != Shape::object || children_.empty()) return TypeId::json;
  std::vector<Member> members;
  std::set<std::string> names;
  for (const auto& [key, evidence] : children_) {
    if (key.empty() || !names.insert(expr::lower(key)).second) return TypeId::json;
    members.push_back({key, evidence->type(valueless)});
  }
  return DataType::struct_of(std::move(members));
}

}  // namespace swell

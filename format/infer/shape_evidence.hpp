// Infers a list or a struct from JSON values. Whatever has no one type stays json.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "data/json_view.hpp"
#include "format/infer/type_evidence.hpp"

namespace swell {

class ShapeEvidence {
 public:
  // `members_left` is shared by all that infer one source's types, and must outlive them.
  ShapeEvidence(const Conventions& conventions, size_t& members_left)
      : conventions_(conventions), members_left_(members_left), scalars_(conventions) {}

  void observe(JsonView json);
  // `valueless` is for whatever has only been null.
  DataType type(DataType valueless) const;

 private:
  enum class Shape { unknown, scalar, array, object, mixed };

  struct Child {
    std::string key;
    std::unique_ptr<ShapeEvidence> evidence;
  };

  // Null past the limit. The items of an array are one child, with no key.
  ShapeEvidence* child(Text key);

  const Conventions& conventions_;
  size_t& members_left_;
  Shape shape_ = Shape::unknown;
  TypeEvidence scalars_;
  std::vector<Child> children_;
  std::map<std::string, size_t, std::less<>> places_;
  std::string unescaped_;
};

}  // namespace swell

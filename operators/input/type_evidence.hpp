// Infers the type of one column: the narrowest that holds every sampled value unchanged.
#pragma once

#include <vector>

#include "engine/data/schema.hpp"
#include "operators/input/cell.hpp"

namespace swell {

class TypeEvidence {
 public:
  void observe(const Cell& cell);

  // `otherwise` if no cell had a value.
  Type type(Type otherwise) const;

 private:
  // Narrowest first. The last one fits every cell of JSON, and `string` every cell of CSV.
  std::vector<Type> candidates_{Type::boolean,   Type::int64,  Type::float64, Type::date,
                                Type::timestamp, Type::string, Type::json};
  bool has_value_ = false;
  bool has_quoted_null_ = false;  // Such as "NA": text, unless other values show otherwise.
};

}  // namespace swell

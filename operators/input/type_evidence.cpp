#include "operators/input/type_evidence.hpp"

namespace swell {

void TypeEvidence::observe(const Cell& cell) {
  if (cell.kind == Cell::Kind::null) return;
  if (spells_null(cell)) {
    has_quoted_null_ = has_quoted_null_ || cell.kind != Cell::Kind::bare;
    return;
  }
  has_value_ = true;
  std::erase_if(candidates_,
                [&](Type type) { return type != Type::json && !fits(cell, type, Fit::exact); });
}

Type TypeEvidence::type(Type otherwise) const {
  if (has_value_) return candidates_.front();
  return has_quoted_null_ ? Type::string : otherwise;
}

}  // namespace swell

#include "format/cell/bad_rows.hpp"

#include "format/bytes/characters.hpp"
#include "transport/core/log.hpp"

namespace swell {

BadRows::BadRows(std::string source) : source_(std::move(source)), builder_(schema().fields, {}) {}

Schema BadRows::schema() {
  return {{{"line", TypeId::int64}, {"error", TypeId::string}, {"text", TypeId::string}}};
}

void BadRows::add(const Row& row, const std::string& error) {
  if (count() == 0) {
    log_warning(
        "{}: {}: {}; it is skipped, and later bad rows are only counted and sent on "
        "{}.errors",
        source_, row.place(), error, source_.substr(source_.find('.') + 1));
  }
  count_.add();
  const std::string line = std::to_string(row.line);
  const std::string reason = as_utf8(row.several ? std::string(row.input) + ": " + error : error);
  const std::string text = as_utf8(row.text);
  builder_.add(std::array<Cell, 3>{
      {{line, Cell::Kind::number}, {reason, Cell::Kind::string}, {text, Cell::Kind::string}}});
}

}  // namespace swell

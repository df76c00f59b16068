#include "format/core/row_writer.hpp"

#include "data/spelling.hpp"
#include "data/value_text.hpp"

namespace swell {

void append_plain(std::string& out, const Column& column, DataType type, size_t row) {
  // The commonest types go straight to their spellings.
  if (type == TypeId::int64) return append_int64(out, column.as<int64_t>()[row]);
  if (type == TypeId::float64) return append_float64(out, column.as<double>()[row]);
  append_value(out, type, datum_at(column, row), Spelling::sink);
}

}  // namespace swell

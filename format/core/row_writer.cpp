#include "format/core/row_writer.hpp"

#include "data/spelling.hpp"

namespace swell {

void append_plain(std::string& out, const Column& column, DataType type, size_t row) {
  switch (type.id) {
    case TypeId::boolean:
      out += column.as<uint8_t>()[row] ? "true" : "false";
      break;
    case TypeId::int64:
      append_int64(out, column.as<int64_t>()[row]);
      break;
    case TypeId::float64:
      append_float64(out, column.as<double>()[row]);
      break;
    case TypeId::date:
      append_date(out, column.as<int64_t>()[row]);
      break;
    case TypeId::timestamp:
      append_timestamp(out, column.as<int64_t>()[row]);
      break;
    case TypeId::string:
    case TypeId::json:
      out += column.text(row);
      break;
    case TypeId::null:
    case TypeId::state:
      break;
  }
}

}  // namespace swell

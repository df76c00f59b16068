#include "sink/row_writer.hpp"

#include "engine/data/spelling.hpp"

namespace swell {

void append_plain(std::string& out, const Column& column, size_t row) {
  switch (column.type) {
    case Type::boolean:
      out += column.as<uint8_t>()[row] ? "true" : "false";
      break;
    case Type::int64:
      append_int64(out, column.as<int64_t>()[row]);
      break;
    case Type::float64:
      append_float64(out, column.as<double>()[row]);
      break;
    case Type::date:
      append_date(out, column.as<int64_t>()[row]);
      break;
    case Type::timestamp:
      append_timestamp(out, column.as<int64_t>()[row]);
      break;
    case Type::string:
    case Type::json:
      out += column.text(row);
      break;
    case Type::null:
      break;
  }
}

}  // namespace swell

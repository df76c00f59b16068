// The format `lines`.
#include "format/lines/lines_format.hpp"
#include "plan/formats/formats.hpp"

namespace swell {

FormatKind lines_format() {
  const auto make = [](const Setting& part) {
    for (const Setting& column : part["columns"].members()) {
      if (column.key() != "line" && !part["metadata"][column.key()])
        column.refuse("the format has only the column 'line'");
    }
    return make_lines_format();
  };
  return {.name = "lines",
          .title = "lines",
          .media_type = "text/plain; charset=utf-8",
          .source_keys = {},
          .sink_keys = {},
          .make = make,
          .is_detected = false};
}

}  // namespace swell

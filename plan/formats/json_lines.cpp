// The format `jsonl`.
#include "format/json/json_format.hpp"
#include "plan/formats/formats.hpp"

namespace swell {

FormatKind json_lines_format() {
  return {"jsonl", "JSON", {}, {}, [](const Setting&) { return make_json_format(); }};
}

}  // namespace swell

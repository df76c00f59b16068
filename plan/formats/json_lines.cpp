// The format `jsonl`.
#include "format/json/json_format.hpp"
#include "plan/formats/formats.hpp"

namespace swell {

FormatKind json_lines_format() {
  const auto make = [](const Setting& part) {
    const bool as_lists = part["arrays"] ? part["arrays"].text() == "list" : part.is_in_script();
    return make_json_format(as_lists ? JsonArrays::list : JsonArrays::json);
  };
  return {"jsonl",
          "JSON",
          "application/x-ndjson",
          {{"arrays", value::choice({"json", "list"}),
            "What an array whose items share a type is inferred as"}},
          {},
          make};
}

}  // namespace swell

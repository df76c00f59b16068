// The format `jsonl`.
#include "format/json/json_format.hpp"
#include "plan/formats/formats.hpp"

namespace swell {

FormatKind json_lines_format() {
  const auto make = [](const Setting& part) {
    return make_json_format(part["arrays"] && part["arrays"].text() == "list" ? JsonArrays::list
                                                                              : JsonArrays::json);
  };
  return {"jsonl",
          "JSON",
          {{"arrays", value::choice({"json", "list"}),
            "What an array whose items share a type is inferred as"}},
          {},
          make};
}

}  // namespace swell

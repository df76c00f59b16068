// The format `jsonl`.
#include <ranges>

#include "format/json/json_format.hpp"
#include "plan/formats/formats.hpp"

namespace swell {

FormatKind json_lines_format() {
  const auto make = [](const Setting& part) {
    const bool as_lists = part["arrays"] ? part["arrays"].text() == "list" : part.is_in_script();
    std::vector<std::string> records;
    for (const std::string dotted = part["records"] ? part["records"].text() : "";
         const auto key : std::views::split(dotted, '.'))
      records.emplace_back(key.begin(), key.end());
    if (part["records"] && records.empty()) part["records"].expected("a key");
    return make_json_format(as_lists ? JsonArrays::list : JsonArrays::json, records);
  };
  return {"jsonl",
          "JSON",
          "application/x-ndjson",
          {{"arrays", value::choice({"json", "list"}),
            "What an array whose items share a type is inferred as"},
           {"records", value::text(),
            "The key under which a document keeps its rows, with dots for nesting"}},
          {},
          make};
}

}  // namespace swell

#include "plan/formats/change_keys.hpp"

#include "format/json/debezium.hpp"

namespace swell {

Keys change_keys() {
  return {{"changes", value::choice({"swell", "debezium"}),
           "The rows are changes: led by the column _op, or in Debezium's envelope"},
          {"primary_key", value::some_texts(), "The columns by which a change finds its row"}};
}

bool is_debezium(const Setting& part) {
  return part["changes"] && part["changes"].text() == "debezium";
}

WrittenChanges read_written_changes(const Setting& sink) {
  return {static_cast<bool>(sink["changes"]), is_debezium(sink), sink["primary_key"].texts()};
}

OutputFormatPtr output_format(const Setting& sink, const FormatKind& chosen) {
  if (!is_debezium(sink)) return chosen.make(sink);
  if (chosen.name != "jsonl")
    sink["changes"].refuse("Debezium's envelope is JSON, and this sink writes " + chosen.title);
  return make_debezium_output();
}

}  // namespace swell

// The `caller` source.
#include "data/ascii.hpp"
#include "data/suggestion.hpp"
#include "plan/formats/reading_keys.hpp"
#include "plan/logical/kind.hpp"
#include "source/caller_source.hpp"

namespace swell {
namespace {

std::shared_ptr<CallerTable> table_for(const Setting& source) {
  if (!source.caller())
    source["type"].refuse("only a query that Python or the C++ library runs is given tables");
  std::vector<std::string> names;
  for (const auto& [name, table] : source.caller()->tables) {
    if (equal_in_any_case(name, source.key())) return table;
    names.push_back(name);
  }
  source.refuse("no table of this name is given" +
                (names.empty() ? "" : "; " + suggest(source.key(), names)));
}

LogicalSource read_caller_source(const Setting& setting, const NodeOptions& node) {
  const std::shared_ptr<CallerTable> table = table_for(setting);
  if (std::exchange(table->is_read, true)) setting.refuse("another source reads this table");
  if (setting["changes"]) setting["changes"].choice({"swell"});
  LogicalSource source =
      read_connector_source(setting, {.live = table->live, .skips_bad_rows = false},
                            node.batch_rows, std::bind_front(make_caller_source, table));
  if (table->live) source.resuming = Resuming::loses_rows;
  return source;
}

}  // namespace

SourceKind caller_source() {
  Keys keys = reading_keys();
  std::erase_if(keys, [](const Key& key) {
    return key.name != "columns" && key.name != "infer" && key.name != "changes" &&
           key.name != "primary_key";
  });
  return {caller_type, "Reads the table of its name that Python or C++ gives", keys,
          read_caller_source};
}

}  // namespace swell

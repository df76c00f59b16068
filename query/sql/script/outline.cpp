#include "query/sql/script/outline.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "data/suggestion.hpp"
#include "plan/place/file_clashes.hpp"
#include "plan/place/placement.hpp"
#include "query/parts/parts.hpp"
#include "query/sql/algebra/unique_names.hpp"
#include "query/sql/script/completion.hpp"
#include "query/sql/script/script_document.hpp"
#include "query/sql/script/table_keys.hpp"

namespace swell::sql {

namespace {

// The source of a SELECT with no FROM.
constexpr const char* one_row_key = "one_row";

bool is_written(const Script& script, const Table* table) {
  return std::ranges::count(script.inserts, table, &Insert::table) > 0;
}

void refuse_other_names(const Setting& section, const auto& created, const char* what) {
  std::vector<std::string> names;
  names.reserve(created.size());
  for (const auto& each : created) names.push_back(each.name.name);
  const std::set<std::string> known(names.begin(), names.end());
  for (const Setting& member : section.members()) {
    if (!known.contains(member.key()))
      member.refuse(std::string("the script has no such ") + what +
                    (names.empty() ? "" : "; " + suggest(member.key(), names)));
  }
}

void ask_for_changes(PlanNode& node) {
  std::optional<WrittenChanges>& changes = std::get<SinkNode>(node.op).sink.changes;
  if (!changes) {
    node.setting.refuse("a sink of the type " + quote(node.type) +
                        " cannot take changes; leave out EMIT CHANGES, or write them to a file, a "
                        "socket or stdout");
  }
  changes->are_asked_for = true;
}

// The document, with all the keys of each source and sink.
Document with_all_keys(const Document& document, const Script& script) {
  const Setting root(document);
  root.allow({"sql", "name", "tables", "views", "result", "params", "runtime"});
  refuse_other_names(root["tables"], script.tables, "table");
  refuse_other_names(root["views"], script.views, "view");
  if (root["result"] && !is_written(script, nullptr))
    throw UsageError("--format and `result` are for a bare SELECT, and " +
                     document.file().string() + " has none");

  Json all = document.root();
  for (const char* section : {"views", "runtime"}) all[section] = with_environment(root[section]);
  for (const Table& table : script.tables) {
    const Setting options = root["tables"][table.name.name];
    if (is_written(script, &table)) all["tables"][table.name.name] = sink_keys(&table, options);
    if (script.reads.tables.contains(&table))
      all["tables"][table.name.name] = source_keys(table, options);
  }
  if (is_written(script, nullptr)) all["result"] = sink_keys(nullptr, root["result"]);
  all[one_row_key] = {{"type", "generate"}, {"tuples", 1U}};
  return document.with(all);
}

class Outliner {
 public:
  Outliner(const Document& document, std::shared_ptr<const Script> script)
      : document_(with_all_keys(document, *script)), parts_{std::move(script), Setting(document_)} {
    plan_ = start_plan(document_, checked_parts());
    plan_.text = document.canonical_text();  // The canonical text holds no secret.
  }

  LogicalPlan read() && {
    const Setting& root = parts_.root;
    for (const Table& table : script().tables) {
      if (!script().reads.tables.contains(&table)) continue;
      add(parts_.sources, &table, options_of(table), [&] {
        return read_source(options_of(table), plan_, computed_time(table, script().origin));
      });
    }
    if (script().reads.one_row)
      add(parts_.sources, nullptr, root, [&] { return read_source(root[one_row_key], plan_); });
    for (const Insert& insert : script().inserts) {
      const Setting keys = insert.table ? options_of(*insert.table) : root["result"];
      if (!parts_.sinks.contains(insert.table))
        add(parts_.sinks, insert.table, keys, [&] { return read_sink(keys, plan_); });
      if (insert.emits_changes) ask_for_changes(plan_.nodes[parts_.sinks[insert.table]]);
    }
    for (const View& view : script().views) {
      const Setting options = root["views"][view.name.name];
      if (script().reads.views.contains(&view) && view.reads && options["node"])
        parts_.nodes[&view] = placement_of(options, plan_);
    }
    plan_.is_script = true;
    plan_.is_explained = script().is_explained;
    plan_.complete = std::bind_front(complete, std::move(parts_));
    refuse_file_clashes(plan_, document_.file());
    return place(std::move(plan_));
  }

 private:
  const Script& script() const { return *parts_.script; }
  Setting options_of(const Table& table) const { return parts_.root["tables"][table.name.name]; }

  // The parts that run. A table that is neither read nor written could be a source or a sink, so
  // its keys are not looked at.
  std::vector<Setting> checked_parts() const {
    const Setting& root = parts_.root;
    const ValueType source = source_type();
    const ValueType sink = sink_type();
    std::vector<Setting> parts;
    for (const Table& table : script().tables) {
      const bool is_read = script().reads.tables.contains(&table);
      if (is_read || is_written(script(), &table))
        (is_read ? source : sink).check(parts.emplace_back(options_of(table)));
    }
    for (const View& view : script().views) {
      const Setting options = root["views"][view.name.name];
      if (!view.reads || !options) continue;
      value::object({nodes_key()}).check(options);
      if (script().reads.views.contains(&view)) parts.push_back(options);
    }
    if (root["result"]) sink.check(parts.emplace_back(root["result"]));
    runtime_type().check(root["runtime"]);
    return parts;
  }

  void add(std::map<const Table*, size_t>& indexes, const Table* table, const Setting& keys,
           const auto& read) {
    indexes[table] = plan_.nodes.size();
    PlanNode& node = plan_.nodes.emplace_back(reading(keys, read));
    if (table) return;
    // A table may have taken its name.
    UniqueNames names;
    for (const Table& other : script().tables) names.take(other.name.name);
    node.name = names.take(node.name);
    for (PlanOutput& output : node.outputs) output.name = node.name;
  }

  Document document_;
  ScriptParts parts_;
  LogicalPlan plan_;
};

}  // namespace

LogicalPlan read_outline(const Document& document) {
  const std::shared_ptr<const Script> script = script_in(document);
  try {
    return Outliner(document, script).read();
  } catch (const UsageError& error) {
    throw with_excerpt(error, *script);
  }
}

}  // namespace swell::sql

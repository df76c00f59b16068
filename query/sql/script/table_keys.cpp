#include "query/sql/script/table_keys.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "data/event_time.hpp"
#include "data/suggestion.hpp"
#include "plan/registry/registry.hpp"
#include "plan/settings/environment.hpp"
#include "query/sql/algebra/terms.hpp"

namespace swell::sql {

namespace {

// Computed columns may build on each other, but not without bound.
constexpr size_t max_columns_in_a_time = 64;

bool has_name(const Table::Column& column, const std::string& name) {
  return expr::lower(column.name.name) == expr::lower(name);
}

const Table::Column* watermarked_column(const Table& table) {
  if (!table.watermark) return nullptr;
  const auto found = std::ranges::find_if(table.columns, [&](const Table::Column& column) {
    return has_name(column, table.watermark->column.name);
  });
  return found == table.columns.end() ? nullptr : &*found;
}

void add_time_keys(const Table& table, const Setting& options, Json& keys) {
  const auto is_arrival = [](const Table::Column& column) {
    return column.computed && is_arrival_time(*column.computed);
  };
  const bool has_arrival = std::ranges::any_of(table.columns, is_arrival);
  if (!table.watermark && !has_arrival) return;
  if (has_arrival && options["changes"]) {
    options["changes"].refuse(
        "a delete arrives later than the row that it deletes, so changes can have no column of "
        "arrival_time(); to give them times for state_ttl, set time.arrival to true");
  }
  for (const char* key : {"column", "expression", "arrival"}) {
    if (options["time"][key])
      options["time"][key].refuse(
          "the table's columns already say what its time is; leave this out");
  }
  const Table::Column* column = watermarked_column(table);
  if (has_arrival && table.watermark && (!column || !is_arrival(*column)))
    options.refuse(
        "it has both a WATERMARK and arrival_time(), and a table has one time; leave one out");
  Json& time = keys["time"];
  if (has_arrival) time["arrival"] = true;
  if (!table.watermark) return;
  if (column && !column->computed && !is_moment(column->type) && !time.contains("unit"))
    options.refuse(
        "its WATERMARK needs a time, and " + quote(column->name.name) + " is " +
        name_of(column->type) +
        "; give it to a computed column, such as t AS epoch_ms(x) or t AS strptime(x, format)");
  if (!column || !column->computed) time["column"] = table.watermark->column.name;
  if (!time.contains("delay")) time["delay"] = spell_duration(table.watermark->delay);
}

void add_primary_key(const Table& table, const Setting& options, Json& keys) {
  if (table.primary_key.empty()) return;
  if (options["primary_key"])
    options["primary_key"].refuse("the table has a PRIMARY KEY; leave one out");
  for (const Name& column : table.primary_key) keys["primary_key"].push_back(column.name);
}

// Puts the value of each earlier computed column in the place of its name.
void inline_columns(Syntax& value, std::span<const Table::Column> earlier, size_t& budget,
                    const expr::Origin& origin) {
  for (Syntax& operand : value.operands) inline_columns(operand, earlier, budget, origin);
  if (value.kind == Syntax::Kind::subquery)
    origin.lacks(value.text, "a subquery in a computed column", "put it in a view");
  if (value.kind != Syntax::Kind::column) return;
  const auto column = std::ranges::find_if(
      earlier, [&](const Table::Column& each) { return has_name(each, value.name); });
  if (column == earlier.end() || !column->computed) return;
  if (budget-- == 0)
    origin.refuse(value.text, "the time is made of too many computed columns",
                  "write it as one expression");
  value = *column->computed;
  inline_columns(value, {earlier.begin(), column}, budget, origin);
}

void refuse_flink_connector(const Setting& options) {
  if (options["connector"])
    options["connector"].refuse(
        "Flink's 'connector' is type here, as in type = 'kafka'; a file needs only its path");
}

}  // namespace

Json with_environment(const Setting& options) {
  if (!options) return Json::object();
  if (options.is_text()) return expanded(options);
  Json json = options.json();
  if (json.is_object()) {
    for (const Setting& member : options.members()) json[member.key()] = with_environment(member);
  } else if (json.is_array() && !json.empty()) {
    for (size_t i = 0; const Setting& item : options.items()) json[i++] = with_environment(item);
  }
  return json;
}

Json source_keys(const Table& table, const Setting& options) {
  refuse_flink_connector(options);
  const bool has_type = static_cast<bool>(options["type"]);
  Json keys = with_environment(options);
  if (!has_type) keys["type"] = "file";
  add_time_keys(table, options, keys);
  add_primary_key(table, options, keys);
  if (!keys["type"].is_string() || !registry().sources.takes(keys["type"], "columns")) return keys;
  for (const auto& [name, computed, type] : table.columns) {
    if (computed) continue;
    if (options["columns"])
      options["columns"].refuse("the table lists its columns; add these to that list");
    keys["columns"][name.name] = name_of(type);
    if (!options["infer"]) keys["infer"] = false;
  }
  return keys;
}

Json sink_keys(const Table* table, const Setting& options) {
  refuse_flink_connector(options);
  if (options["input"]) options["input"].refuse("INSERT gives a table its rows; leave this out");
  Json keys = with_environment(options);
  if (!options["type"]) keys["type"] = table ? "file" : "stdout";
  if (table) add_primary_key(*table, options, keys);
  keys["input"] = options.key();
  return keys;
}

std::optional<EventTimeOptions> computed_time(const Table& table, const expr::Origin& origin) {
  const Table::Column* column = watermarked_column(table);
  if (!column || !column->computed || is_arrival_time(*column->computed)) return std::nullopt;
  Syntax time = *column->computed;
  size_t budget = max_columns_in_a_time;
  inline_columns(time, {table.columns.data(), column}, budget, origin);
  return EventTimeOptions{expr::Expression{origin, std::move(time)}};
}

}  // namespace swell::sql

#include "query/sql/script/script_document.hpp"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "data/event_time.hpp"
#include "data/suggestion.hpp"
#include "query/sql/algebra/terms.hpp"
#include "query/sql/parse/parser.hpp"

namespace swell::sql {

namespace {

// A parameter's text names no environment variable.
std::string as_option(const std::string& value, Text written) {
  std::string option;
  for (size_t i = 0; i < value.size(); option += value[i++]) {
    if (written.starts_with('$') && value.compare(i, 2, "${") == 0) option += '$';
  }
  return option;
}

Json json_of(const Syntax& value, const expr::Origin& origin) {
  using Kind = Syntax::Kind;
  if (value.kind == Kind::string || (value.kind == Kind::column && value.names.size() == 1))
    return as_option(value.name, value.text);
  if (value.kind == Kind::boolean) return std::get<bool>(value.value);
  if (value.kind == Kind::integer || value.kind == Kind::decimal) {
    if (const auto* whole = std::get_if<int64_t>(&value.value))
      return *whole < 0 ? Json(*whole) : Json(static_cast<uint64_t>(*whole));
    const auto* number = std::get_if<double>(&value.value);
    return number ? Json(*number)
                  : Json::parse(value.name.substr(value.name.find_first_not_of("+0")));
  }
  if (const auto length = fixed_length_of(value); length && *length >= 0)
    return spell_duration(Duration(*length));
  if (value.kind != Kind::structure && (value.kind != Kind::call || value.name != "list_value"))
    origin.refuse(value.text, "bad value",
                  "expected a string, a number, true, false, [a, list] or {key: value}");
  Json all = value.kind == Kind::structure ? Json::object() : Json::array();
  for (size_t i = 0; i < value.operands.size(); ++i) {
    if (all.is_object() && all.contains(value.names[i]))
      origin.refuse(value.text, "a second key " + quote(value.names[i]), "leave one out");
    (all.is_object() ? all[value.names[i]] : all[i]) = json_of(value.operands[i], origin);
  }
  return all;
}

// A later SET takes the place of an earlier one.
void add_options(const std::vector<Option>& options, bool may_repeat, const expr::Origin& origin,
                 Json& keys) {
  for (const Option& option : options) {
    Json* place = &keys;
    for (const std::string& key : option.path) {
      if (!place->is_null() && !place->is_object())
        origin.refuse(option.text, "this is within a key that has a value", "leave one out");
      place = &(*place)[key];
    }
    if (!place->is_null() && !may_repeat)
      origin.refuse(option.text, "a second value for " + quote(option.text), "leave one out");
    *place = json_of(option.value, origin);
  }
}

std::vector<std::string> tables_of(const Caller* caller) {
  std::vector<std::string> names;
  if (caller) std::ranges::copy(std::views::keys(caller->tables), std::back_inserter(names));
  return names;
}

// CREATE TABLE may add columns and options to a table that the caller gives, but not another input.
void read_from_caller(const Table& table, const Script& script, Json& keys) {
  const bool is_written = std::ranges::count(script.inserts, &table, &Insert::table) > 0;
  if (is_written || keys.contains("path") || keys.value("type", Json(caller_type)) != caller_type)
    script.origin.refuse(table.name.text,
                         quote(table.name.name) + " is also one of the given tables", "rename one");
  keys["type"] = caller_type;
}

Json root_of(const Script& script, const Caller* caller) {
  const std::vector<std::string> given = tables_of(caller);
  Json root = {{"sql", script.origin.text()}};
  for (const Table& table : script.tables) {
    Json& keys = root["tables"][table.name.name] = Json::object();
    if (table.path) keys["path"] = as_option(*table.path, table.name.text);
    if (table.format) keys["format"] = *table.format;
    if (table.is_stdin) keys["type"] = "stdin";
    add_options(table.options, false, script.origin, keys);
    if (std::ranges::count(given, expr::lower(table.name.name), expr::lower) > 0)
      read_from_caller(table, script, keys);
  }
  for (const View& view : script.views) {
    if (!view.options.empty())
      add_options(view.options, false, script.origin, root["views"][view.name.name]);
  }
  if (std::ranges::count(script.inserts, nullptr, &Insert::table) > 0)
    root["result"] = caller ? Json{{"type", caller_type}} : Json::object();
  add_options(script.settings, true, script.origin, root);
  return root;
}

auto or_usage_error(const auto& read) try { return read(); } catch (const QueryError& error) {
  throw UsageError(error.what());
}

}  // namespace

Document script_document(const std::filesystem::path& file, const std::string& text,
                         std::span<const std::string> overrides,
                         std::shared_ptr<const Caller> caller) {
  // The options of a table may have parameters, so those are set before the script is parsed.
  std::vector<std::string> parameters;
  std::ranges::copy_if(overrides, std::back_inserter(parameters),
                       [](const std::string& each) { return each.starts_with("params"); });
  const auto script = script_in(Document::of(file, {{"sql", text}}, parameters).with(caller));
  const Json root = or_usage_error([&] { return root_of(*script, caller.get()); });
  return Document::of(file, root, overrides).with(std::move(caller));
}

std::shared_ptr<const Script> script_in(const Document& document) {
  const Setting root(document);
  const auto origin =
      expr::Origin::of_script(document.file(), root["sql"].text(), root.externals());
  return or_usage_error([&] { return parse_script(origin, tables_of(document.caller())); });
}

UsageError with_excerpt(const UsageError& error, const Script& script) {
  const Text message = error.what();
  std::optional<Text> blamed;
  const auto consider = [&](const std::string& path, Text text) {
    const std::string label = script.origin.key() + ": " + path;
    if (message.starts_with(label) && message.find_first_of(":.[", label.size()) == label.size())
      blamed = text;
  };
  const auto consider_all = [&](const std::string& owner, const std::vector<Option>& options) {
    for (const Option& option : options)
      consider(fmt::format("{}{}", owner, fmt::join(option.path, ".")), option.text);
  };
  for (const Table& table : script.tables) {
    consider("tables." + table.name.name, table.name.text);
    consider_all("tables." + table.name.name + ".", table.options);
  }
  for (const View& view : script.views) consider_all("views." + view.name.name + ".", view.options);
  consider_all("", script.settings);
  return blamed ? UsageError(std::string(message) + "\n" + script.origin.excerpt(*blamed)) : error;
}

}  // namespace swell::sql

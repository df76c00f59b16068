#include "query/sql/script/script_document.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "data/event_time.hpp"
#include "data/suggestion.hpp"
#include "query/sql/algebra/terms.hpp"
#include "query/sql/parse/parser.hpp"

namespace swell::sql {

namespace {

Json json_of(const Syntax& value, const expr::Origin& origin) {
  using Kind = Syntax::Kind;
  if (value.kind == Kind::string || (value.kind == Kind::column && value.names.size() == 1))
    return value.name;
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

Json root_of(const Script& script) {
  Json root = {{"sql", script.origin.text()}};
  for (const Table& table : script.tables) {
    Json& keys = root["tables"][table.name.name] = Json::object();
    if (table.path) keys["path"] = *table.path;
    if (table.format) keys["format"] = *table.format;
    if (table.is_stdin) keys["type"] = "stdin";
    add_options(table.options, false, script.origin, keys);
  }
  for (const View& view : script.views) {
    if (!view.options.empty())
      add_options(view.options, false, script.origin, root["views"][view.name.name]);
  }
  if (std::ranges::count(script.inserts, nullptr, &Insert::table) > 0)
    root["result"] = Json::object();
  add_options(script.settings, true, script.origin, root);
  return root;
}

auto or_usage_error(const auto& read) try { return read(); } catch (const QueryError& error) {
  throw UsageError(error.what());
}

}  // namespace

Document script_document(const std::filesystem::path& file, const std::string& text,
                         std::span<const std::string> overrides) {
  return Document::of(file, or_usage_error([&] { return root_of(*parse_script(file, text)); }),
                      overrides);
}

std::shared_ptr<const Script> script_in(const Document& document) {
  return or_usage_error(
      [&] { return parse_script(document.file(), Setting(document)["sql"].text()); });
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

#include "plan/settings/keys.hpp"

#include <algorithm>
#include <memory>

#include <nlohmann/json.hpp>

namespace swell {

namespace {

// For a schema that needs no other. Its text is parsed only when it is asked for.
std::function<Json()> fixed_schema(const char* text) {
  return [text] { return Json::parse(text); };
}

// The keywords of JSON Schema each apply to one JSON type, so two schemas of different types merge.
std::function<Json()> either_schema(const ValueType& a, const ValueType& b) {
  return [a, b] {
    Json both = a.schema();
    const Json other = b.schema();
    const Json types = Json::array({both["type"], other["type"]});
    both.update(other);
    both["type"] = types;
    return both;
  };
}

Json schema_of_keys(const Keys& keys) {
  Json schema = {{"type", "object"}, {"properties", Json::object()}};
  for (const Key& key : keys) {
    if (!key.type.schema) continue;
    Json& property = schema["properties"][key.name] = {{"description", key.help}};
    property.update(key.type.schema());
    if (key.required) schema["required"].push_back(key.name);
    if (!key.needs.empty()) schema["dependencies"][key.name] = {key.needs};
  }
  schema["additionalProperties"] = false;
  return schema;
}

void check_keys(const Keys& keys, const Setting& object) {
  Setting::Names names;
  for (const Key& key : keys) {
    if (key.type.schema) {
      names.push_back(key.name);
    } else if (object[key.name]) {
      key.type.check(object[key.name]);
    }
  }
  object.allow(names);
  for (const Key& key : keys) {
    const auto needs_key = [&](const Key& other) {
      return other.needs == key.name && object[other.name];
    };
    if (key.required || object[key.name] || std::ranges::any_of(keys, needs_key))
      key.type.check(object[key.name]);
  }
}

}  // namespace

Keys operator+(Keys keys, const Keys& more) {
  keys.insert(keys.end(), more.begin(), more.end());
  return keys;
}

std::string json_schema(const std::string& title, const ValueType& root) {
  Json schema = {{"$schema", "http://json-schema.org/draft-07/schema#"},
                 {"title", title},
                 {"allowComments", true}};
  schema.update(root.schema());
  return schema.dump(2) + "\n";
}

namespace value {

ValueType any() {
  return {[](const Setting&) {}, fixed_schema("{}")};
}

ValueType boolean() { return {&Setting::boolean, fixed_schema(R"({"type": "boolean"})")}; }
ValueType text() { return {&Setting::text, fixed_schema(R"({"type": "string"})")}; }
ValueType path() { return {&Setting::file, fixed_schema(R"({"type": "string", "minLength": 1})")}; }
ValueType stream() { return {text().check, text().schema, true}; }

ValueType address() {
  return {
      &Setting::address,
      fixed_schema(R"({"type": "string", "pattern": ":[0-9]+$", "examples": ["127.0.0.1:9000"]})")};
}

ValueType choice(const Setting::Names& choices) {
  return {[=](const Setting& setting) { setting.choice(choices); },
          [=] { return Json{{"enum", choices}}; }};
}

ValueType integer(uint64_t least, uint64_t most) {
  return {[=](const Setting& setting) { setting.integer(least, most); },
          [=] { return Json{{"type", "integer"}, {"minimum", least}, {"maximum", most}}; }};
}

ValueType number(double least, double most) {
  return {[=](const Setting& setting) { setting.number(least, most); },
          [=] { return Json{{"type", "number"}, {"minimum", least}, {"maximum", most}}; }};
}

ValueType duration(Duration least) {
  return {[=](const Setting& setting) { setting.duration(least); },
          fixed_schema(R"({"type": "string", "pattern": "^[0-9.]+(ns|us|ms|s|m|h|d)$",
                           "examples": ["10ms", "5s"]})")};
}

ValueType size(size_t least, size_t most) {
  const ValueType with_unit{
      {}, fixed_schema(R"({"type": "string", "pattern": "^[0-9.]+(B|KiB|MiB|GiB|TiB)$"})")};
  return {[=](const Setting& setting) { setting.size(least, most); },
          either_schema(integer(least, most), with_unit)};
}

ValueType list_of(const ValueType& item) {
  return {[=](const Setting& list) { std::ranges::for_each(list.items(), item.check); },
          [=] { return Json{{"type", "array"}, {"minItems", 1}, {"items", item.schema()}}; },
          item.names_streams};
}

ValueType some_texts() { return list_or(list_of(text()), text()); }

ValueType texts() {
  return {&Setting::texts,
          fixed_schema(R"({"type": ["array", "string"], "items": {"type": "string"}})")};
}

ValueType list_or(const ValueType& list, const ValueType& otherwise) {
  return {[=](const Setting& setting) { (setting.is_list() ? list : otherwise).check(setting); },
          either_schema(list, otherwise)};
}

ValueType text_or(const ValueType& text, const ValueType& otherwise) {
  return {[=](const Setting& setting) { (setting.is_text() ? text : otherwise).check(setting); },
          [=] { return Json{{"anyOf", Json::array({text.schema(), otherwise.schema()})}}; }};
}

ValueType object(const Keys& keys) {
  const auto shared = std::make_shared<const Keys>(keys);
  return {[shared](const Setting& setting) { check_keys(*shared, setting); },
          [shared] { return schema_of_keys(*shared); }};
}

ValueType map_of(const ValueType& value) {
  return {[=](const Setting& map) { std::ranges::for_each(map.members(), value.check); },
          [=] { return Json{{"type", "object"}, {"additionalProperties", value.schema()}}; }};
}

ValueType filled_map_of(const ValueType& value) {
  const ValueType map = map_of(value);
  return {[=](const Setting& setting) {
            if (setting.members().empty()) setting.refuse("found none, expected at least one");
            map.check(setting);
          },
          [=] {
            Json schema = map.schema();
            schema["minProperties"] = 1;
            return schema;
          }};
}

ValueType by_type(const std::vector<Case>& cases) {
  Setting::Names types;
  std::vector<ValueType> objects;
  for (const Case& each : cases) {
    types.push_back(each.type);
    objects.push_back(object(Keys{{"type", any(), each.help}} + each.keys));
  }
  const auto check = [=](const Setting& setting) {
    const auto type = std::ranges::find(types, setting["type"].choice(types));
    objects[static_cast<size_t>(type - types.begin())].check(setting);
  };
  const auto schema = [=] {
    Json all = {{"type", "object"}, {"required", {"type"}}};
    all["properties"]["type"]["enum"] = types;
    for (size_t i = 0; i < types.size(); ++i) {
      Json& branch = all["allOf"].emplace_back();
      branch["if"]["properties"]["type"]["const"] = types[i];
      branch["if"]["required"] = {"type"};
      branch["then"] = objects[i].schema();
    }
    return all;
  };
  return {check, schema};
}

ValueType document(const Keys& keys) {
  const ValueType version{[](const Setting&) {}, fixed_schema(R"({"const": 1})")};
  const ValueType all = object(keys + Keys{{"version", version, "Of the file's format"},
                                           {"$schema", text(), "For an editor"}});
  // The version comes first, since a later version may have other keys.
  return {[=](const Setting& root) {
            check_version(root);
            all.check(root);
          },
          all.schema};
}

ValueType refused(const std::string& why) {
  return {[=](const Setting& setting) { setting.refuse(why); }, {}};
}

}  // namespace value

}  // namespace swell

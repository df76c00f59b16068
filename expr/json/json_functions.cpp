// The functions of JSON. A string argument is first cast to json, which checks it.
#include <algorithm>
#include <charconv>

#include "data/items.hpp"
#include "data/json_string.hpp"
#include "data/value_text.hpp"
#include "expr/functions/families.hpp"
#include "expr/json/json.hpp"
#include "expr/json/json_path.hpp"

namespace swell::expr {

namespace {

using Kind = JsonView::Kind;

// What a function gives for the value that its path leads to. Text may view `room`.
using Outcome = Datum (*)(JsonView json, std::string& room);

Datum as_json(JsonView json, std::string& room) {
  if (json.kind() < Kind::array) return json.text();
  json.append_without_spaces(room.erase());
  return Text(room);
}

Datum as_string(JsonView json, std::string& room) {
  if (json.kind() == Kind::null) return {};
  return json.kind() == Kind::string ? json.as_text(room) : as_json(json, room);
}

Datum array_length(JsonView json, std::string& /*room*/) {
  return static_cast<int64_t>(json.kind() == Kind::array ? json.count_children() : 0);
}

Datum object_keys(JsonView json, std::string& room) {
  room.clear();
  for (JsonView::Children members(json); json.kind() == Kind::object && members.next();)
    append_text_item(room, members.key().as_text(blank_draft()));
  return Text(room);
}

Datum kind_name(JsonView json, std::string& /*room*/) {
  constexpr std::array<Text, 6> names{"NULL", "BOOLEAN", "DOUBLE", "VARCHAR", "ARRAY", "OBJECT"};
  const Text text = json.text();
  uint64_t size = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), size);
  if (error == std::errc() && end == text.end()) return Text("UBIGINT");
  return parse_int64(text) ? Text("BIGINT") : names.at(static_cast<size_t>(json.kind()));
}

// `find(json, call, row, visit)` calls `visit` with the value that the row's arguments lead to, if
// any.
template <class Find>
Operation finding(DataType result, Outcome outcome, Find find) {
  return {result, [result, outcome, find, room = std::string()](const Call& call) mutable {
            VectorBuilder results(result, call.rows, call.work);
            for_each_row(call, [&](size_t row) {
              if (has_null(call, row)) return;
              find(JsonView(call.arguments[0].at<Text>(row)), call, row, [&](JsonView found) {
                Datum value = outcome(found, room);
                if (auto* text = std::get_if<Text>(&value); text && text->data() == room.data())
                  *text = call.work.copy(*text);
                results.set(row, value);
              });
            });
            return results.vector();
          }};
}

Operation at_top(DataType result, Outcome outcome) {
  return finding(result, outcome,
                 [](JsonView json, const Call&, size_t, auto visit) { visit(json); });
}

Operation at_index(DataType result, Outcome outcome) {
  return finding(result, outcome, [](JsonView json, const Call& call, size_t row, auto visit) {
    if (const auto item = json.item(call.arguments[1].at<int64_t>(row))) visit(*item);
  });
}

Operation at_key() {
  return finding(TypeId::json, as_json,
                 [](JsonView json, const Call& call, size_t row, auto visit) {
                   if (const auto member = json.member(call.arguments[1].at<Text>(row)))
                     visit(*member);
                 });
}

Prepare at_path(DataType result, Outcome outcome) {
  return [result, outcome](CallSite& site) -> Operation {
    JsonPath path;
    if (const auto text = site.text(1)) path.read(*text);
    if (path.has_wildcard()) {
      return {DataType::list_of(result),
              by_appending([path, result, outcome, room = std::string()](
                               const Call& call, size_t row, std::string& out) mutable {
                if (has_null(call, row)) return false;
                path.follow(JsonView(call.arguments[0].at<Text>(row)), [&](JsonView found) {
                  append_item(out, result, outcome(found, room));
                });
                return true;
              })};
    }
    return finding(result, outcome,
                   [path, is_known = site.text(1).has_value()](JsonView json, const Call& call,
                                                               size_t row, auto visit) mutable {
                     if (!is_known) path.read(call.arguments[1].at<Text>(row));
                     if (path.has_wildcard())
                       throw Fault("a wildcard in a path that is not constant");
                     path.follow(json, visit);
                   });
  };
}

void append_argument(std::string& out, const Vector& argument, size_t row) {
  if (argument.type == TypeId::json && argument.has_value(row)) {
    JsonView(argument.at<Text>(row)).append_without_spaces(out);
  } else {
    append_json(out, argument.type, argument.datum(row), Spelling::cast);
  }
  check_length(out.size());
}

// The arguments of an object are its keys and values in turn.
Prepare json_making(Kind kind) {
  return [kind](CallSite& site) {
    const size_t count = site.types.size();
    for (size_t key = 0; kind == Kind::object && key < count; key += 2) {
      if (site.types[key] != TypeId::string || key + 1 == count)
        throw Fault("expected pairs of a string and a value");
    }
    return Operation{TypeId::json,
                     by_appending([kind, count](const Call& call, size_t row, std::string& out) {
                       out += kind == Kind::object ? '{' : '[';
                       for (size_t i = 0; i < count; ++i) {
                         const bool is_key = kind == Kind::object && i % 2 == 0;
                         if (is_key && !call.arguments[i].has_value(row))
                           throw Fault("a key that is null");
                         if (i > 0) out += is_key || kind == Kind::array ? ',' : ':';
                         append_argument(out, call.arguments[i], row);
                       }
                       out += kind == Kind::object ? '}' : ']';
                       return true;
                     })};
  };
}

// An array counts its items. Anything else is measured as text.
int64_t json_length(Text text) {
  const JsonView json(text);
  return static_cast<int64_t>(json.kind() == Kind::array
                                  ? json.count_children()
                                  : count_characters(json.as_text(blank_draft())));
}

}  // namespace

void add_json_functions(FunctionRegistry& all) {
  using enum TypeId;
  all.add("json_extract(j, path)",
          "The JSON at a path such as `$.a[0]` or `/a/0`, at a key, or at an index from 0; null if "
          "there is none. `[*]` or `.*` in a path gives a list. Also `j -> path`.",
          R"('{"a": [1, {"b": 2}]}' -> '$.a[1]')", R"({"b":2})");
  all.add("json_extract_string(j, path)",
          "The same as text, with no quotes around a string. Also `j ->> path`.",
          R"('{"a": "tea"}' ->> 'a')", "tea");
  for (const Text name : {"json_extract", "->", "[]"})
    all[name]
        .prepares({json, string}, at_path(json, as_json))
        .takes({json, int64}, at_index(json, as_json));
  for (const Text name : {"json_extract_string", "->>"})
    all[name]
        .prepares({json, string}, at_path(string, as_string))
        .takes({json, int64}, at_index(string, as_string));
  all["."].takes({json, string}, at_key());
  all["length"].takes({json}, int64, by_row(json_length));

  const auto with_optional_path = [](Function& function, DataType result, Outcome outcome) {
    function.takes({json}, at_top(result, outcome))
        .prepares({json, string}, at_path(result, outcome));
  };
  with_optional_path(
      all.add("json_array_length(j[, path])", "The number of items; 0 for what is no array",
              "json_array_length('[1, 2]')", "2"),
      int64, array_length);
  with_optional_path(all.add("json_keys(j[, path])", "The keys of an object",
                             R"(json_keys('{"a": 1, "b": 2}'))", "[a, b]"),
                     DataType::list_of(string), object_keys);
  with_optional_path(
      all.add("json_type(j[, path])",
              "`OBJECT`, `ARRAY`, `VARCHAR`, `UBIGINT`, `BIGINT`, `DOUBLE`, `BOOLEAN` or `NULL`",
              "json_type('-1')", "BIGINT"),
      string, kind_name);

  all.add("json_valid(s)", "Whether the text is JSON", "json_valid('{')", "false")
      .takes({string}, boolean, by_row(is_json))
      .takes({json}, boolean, by_row([](Text) { return true; }));
  all.add("to_json(x)", "Any value as JSON", "to_json({'tags': ['a']})", R"({"tags":["a"]})")
      .takes({any_type}, json, by_appending([](const Call& call, size_t row, std::string& out) {
               append_argument(out, call.arguments[0], row);
               return call.arguments[0].has_value(row);
             }));
  all.add("json_object(key, x, …)", "An object, in which a value may be null",
          "json_object('a', 1, 'b', NULL)", R"({"a":1,"b":null})")
      .is(Function::variadic | Function::sees_nulls)
      .prepares({any_type}, json_making(Kind::object));
  all.add("json_array(x, …)", "An array, in which a value may be null", "json_array(1, 'a')",
          R"([1,"a"])")
      .is(Function::variadic | Function::sees_nulls)
      .prepares({any_type}, json_making(Kind::array));
}

}  // namespace swell::expr

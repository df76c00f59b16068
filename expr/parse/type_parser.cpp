#include "expr/parse/type_parser.hpp"

#include <array>
#include <set>

#include "data/limits.hpp"
#include "data/suggestion.hpp"

namespace swell::expr {

namespace {

constexpr auto sql_types = std::to_array<std::pair<Text, DataType>>({
    {"boolean", TypeId::boolean},
    {"bigint", TypeId::int64},
    {"integer", TypeId::int64},
    {"int", TypeId::int64},
    {"smallint", TypeId::int64},
    {"tinyint", TypeId::int64},
    {"int2", TypeId::int64},
    {"int4", TypeId::int64},
    {"int8", TypeId::int64},
    {"long", TypeId::int64},
    {"uinteger", TypeId::int64},
    {"usmallint", TypeId::int64},
    {"utinyint", TypeId::int64},
    {"ubigint", DataType::decimal(20, 0)},
    {"double", TypeId::float64},
    {"float", TypeId::float64},
    {"real", TypeId::float64},
    {"float4", TypeId::float64},
    {"float8", TypeId::float64},
    {"varchar", TypeId::string},
    {"text", TypeId::string},
    {"char", TypeId::string},
    {"character", TypeId::string},
    {"datetime", TypeId::timestamp},
    {"timestamptz", TypeId::timestamp},
    {"timestamp_ns", TypeId::timestamp},
    {"numeric", TypeId::decimal},
    {"dec", TypeId::decimal},
    {"hugeint", DataType::decimal(max_precision, 0)},
    {"bytea", TypeId::blob},
    {"binary", TypeId::blob},
    {"varbinary", TypeId::blob},
    {"row", TypeId::structure},
});

constexpr DataType usual_decimal = DataType::decimal(18, 3);

int digits_up_to(TokenStream& in, int least, int most, const char* what) {
  const auto count =
      in.token().kind == Token::Kind::number ? parse_int64(in.token().value) : std::nullopt;
  if (!count || *count < least || *count > most)
    in.expected(what + (" from " + std::to_string(least) + " to " + std::to_string(most)));
  in.advance();
  return static_cast<int>(*count);
}

// The most members that a struct may have, with nested ones counted too.
constexpr size_t max_members = 4 * max_columns;

bool has_room_for(DataType type, size_t& members_left) {
  return std::ranges::all_of(type.members(), [&](const Member& member) {
    if (members_left == 0) return false;
    --members_left;
    return has_room_for(member.type, members_left);
  });
}

DataType decimal_details(TokenStream& in) {
  if (!in.accept("(")) return usual_decimal;
  const int precision = digits_up_to(in, 1, max_precision, "a precision");
  const int scale = in.accept(",") ? digits_up_to(in, 0, precision, "a scale") : 0;
  in.expect(")", "')'");
  return DataType::decimal(precision, scale);
}

// SQL's longer spellings, which change nothing here.
void skip_modifiers(TokenStream& in, DataType type) {
  if (type == TypeId::float64) in.accept("precision");
  if (type == TypeId::string) in.accept("varying");
  const bool has_precision =
      type == TypeId::float64 || type == TypeId::timestamp || type == TypeId::time;
  if ((type == TypeId::string || has_precision) && in.accept("(")) {
    if (in.token().kind != Token::Kind::number)
      in.expected(has_precision ? "a precision" : "a length");
    in.advance();
    in.expect(")", "')'");
  }
  if ((type == TypeId::timestamp && in.accept("with")) ||
      ((type == TypeId::timestamp || type == TypeId::time) && in.accept("without"))) {
    in.expect("time", "TIME ZONE");
    in.expect("zone", "ZONE");
  }
}

DataType type_within(TokenStream& in, size_t depth) {
  if (depth > max_nesting) in.too_deep();
  if (in.token().kind != Token::Kind::word) in.expected("a type");
  const Token word = in.advance();
  auto type = type_of(word);
  if (!type) {
    in.origin().refuse(word.text, "unknown type " + quote(word.text),
                       word.is("list") || word.is("array")
                           ? "write the type of its items and then [], as in int64[]"
                           : suggest(word.value, type_names()));
  }
  skip_modifiers(in, *type);
  if (type == TypeId::decimal) type = decimal_details(in);
  if (type == TypeId::structure) {
    in.expect("(", "'(' and the members, as in STRUCT(sku string, n int64)");
    std::vector<Member> members;
    do {
      members.push_back({in.name(), type_within(in, depth + 1)});
    } while (in.accept(","));
    in.expect(")", "',' or ')'");
    type = checked_struct(std::move(members), in.origin(), word.text);
  }
  while (in.token().is("[") && in.ahead().is("]")) {
    in.advance();
    in.advance();
    type = DataType::list_of(*type);
    if (depth_of(*type) + depth > max_nesting) in.too_deep();
  }
  return *type;
}

}  // namespace

std::optional<DataType> type_of(const Token& token) {
  for (const auto& [name, type] : sql_types) {
    if (token.is(name)) return type;
  }
  return token.kind == Token::Kind::word ? type_named(token.value) : std::nullopt;
}

DataType parse_type(TokenStream& tokens) { return type_within(tokens, 0); }

DataType parse_type(const Origin& origin) {
  TokenStream tokens(origin);
  const DataType type = parse_type(tokens);
  if (tokens.token().kind != Token::Kind::end) tokens.expected("nothing after the type");
  return type;
}

DataType checked_struct(std::vector<Member> members, const Origin& origin, Text where) {
  std::set<Text> names;
  for (const Member& member : members) {
    if (!names.insert(member.name).second)
      origin.refuse(where, "a second member named " + quote(member.name), "rename one");
  }
  const DataType type = DataType::struct_of(std::move(members));
  if (size_t left = max_members; type.members().size() > max_columns || !has_room_for(type, left)) {
    origin.refuse(where, "too many members",
                  "the limit is " + std::to_string(max_columns) + ", and " +
                      std::to_string(max_members) + " with those within them");
  }
  return type;
}

}  // namespace swell::expr

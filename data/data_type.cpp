#include "data/data_type.hpp"

#include <array>
#include <mutex>
#include <set>

#include <fmt/format.h>

#include "data/ascii.hpp"
#include "data/spelling.hpp"

namespace swell {

namespace {

struct TypeName {
  Text name;
  Text in_sql;
  bool is_public = true;  // A query may name the type.
};

// By TypeId.
constexpr auto names_by_type = std::to_array<TypeName>({
    {"null", R"("NULL")", false},
    {"bool", "BOOLEAN"},
    {"int64", "BIGINT"},
    {"float64", "DOUBLE"},
    {"string", "VARCHAR"},
    {"date", "DATE"},
    {"timestamp", "TIMESTAMP"},
    {"json", "JSON"},
    {"state", "", false},
    {"decimal", "DECIMAL"},
    {"timestamp_us", "TIMESTAMP"},
    {"time", "TIME"},
    {"interval", "INTERVAL"},
    {"blob", "BLOB"},
    {"list", "LIST", false},
    {"struct", "STRUCT"},
    {"object", "", false},
});

DataType nested_type(TypeId id, std::vector<Member> members) {
  static std::mutex mutex;
  static auto& known = *new std::set<std::vector<Member>>;  // Threads may outlive main().
  const std::scoped_lock lock(mutex);
  DataType type = id;
  type.children = &*known.insert(std::move(members)).first;
  return type;
}

std::string as_identifier(const std::string& name) {
  const auto is_plain = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
  if (!name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_plain)) return name;
  std::string quoted = "\"";
  for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string spell(DataType type, Text TypeName::* dialect) {
  if (is_list(type) && type.children) return spell(type.item(), dialect) + "[]";
  std::string name(names_by_type.at(static_cast<size_t>(type.id)).*dialect);
  if (type.precision > 0) return fmt::format("{}({},{})", name, type.precision, type.scale);
  for (const char* before = "("; const Member& member : type.members())
    name += std::exchange(before, ", ") + as_identifier(member.name) + ' ' +
            spell(member.type, dialect);
  return type.children ? name + ')' : name;
}

}  // namespace

DataType DataType::list_of(DataType item) { return nested_type(TypeId::list, {{"", item}}); }

DataType DataType::struct_of(std::vector<Member> members) {
  return nested_type(TypeId::structure, std::move(members));
}

std::optional<size_t> DataType::find(Text name) const {
  std::optional<size_t> found;
  for (size_t i = 0; const Member& member : members()) {
    if (member.name == name) return i;
    if (!found && equal_in_any_case(member.name, name)) found = i;
    ++i;
  }
  return found;
}

size_t depth_of(DataType type) {
  size_t depth = 0;
  for (const Member& member : type.members()) depth = std::max(depth, 1 + depth_of(member.type));
  return depth;
}

std::string name_of(DataType type) { return spell(type, &TypeName::name); }
std::string sql_name_of(DataType type) { return spell(type, &TypeName::in_sql); }

std::vector<std::string> type_names() {
  std::vector<std::string> names;
  for (const TypeName& type : names_by_type) {
    if (type.is_public) names.emplace_back(type.name);
  }
  return names;
}

std::optional<DataType> type_named(Text name) {
  for (size_t id = 0; id < names_by_type.size(); ++id) {
    if (names_by_type[id].is_public && names_by_type[id].name == name) return TypeId(id);
  }
  return std::nullopt;
}

}  // namespace swell

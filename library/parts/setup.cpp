#include "library/parts/setup.hpp"

#include <fmt/format.h>

#include "data/error.hpp"
#include "data/limits.hpp"
#include "data/suggestion.hpp"
#include "expr/bind/scope.hpp"
#include "expr/parse/type_parser.hpp"
#include "format/bytes/characters.hpp"

namespace swell {
namespace {

// A refusal keeps its status through the user's constructor, and through the node.
auto refusing(const Setting& part, const auto& call) try {
  return call();
} catch (const UsageError& error) {
  throw Failed({Failure::Kind::query, error.what()});
} catch (const QueryError& error) {
  throw Failed({Failure::Kind::query, error.at(part.label())});
}

auto read_key(const Setting& part, const std::string& key, auto read) {
  return refusing(part, [&] { return std::invoke(read, part[key]); });
}

const Schema& input_of(const Setup::Context& context) {
  if (!context.input) throw std::logic_error("a source has no input");
  return *context.input;
}

// Nothing if the input is empty and names no columns.
std::optional<size_t> find_input(const Setup::Context& context, const std::string& name) {
  return refusing(context.part, [&] { return expr::Scope(input_of(context)).resolve(name, ""); });
}

}  // namespace

Schema Setup::Context::output() const {
  Schema schema;
  if (keeps_columns) schema = {input->fields, input->open};
  for (const Field& field : written) {
    if (schema.find(field.name))
      throw QueryError("", "its output would have two columns called " + quote(field.name));
    schema.fields.push_back(field);
  }
  if (schema.fields.size() > max_columns)
    throw QueryError("", fmt::format("its output is past the limit of {} columns", max_columns));
  if (schema.fields.empty() && !schema.open)
    throw QueryError("", "its output has no columns; it must call writes() or keeps_columns()");
  return schema;
}

bool Setup::has(const std::string& key) const { return static_cast<bool>(context_.part[key]); }

std::string Setup::text(const std::string& key) const {
  return read_key(context_.part, key, &Setting::text);
}

std::vector<std::string> Setup::texts(const std::string& key) const {
  return has(key) ? read_key(context_.part, key, &Setting::texts) : std::vector{text(key)};
}

int64_t Setup::integer(const std::string& key) const {
  return read_key(context_.part, key, &Setting::signed_integer);
}

double Setup::number(const std::string& key) const {
  constexpr double most = std::numeric_limits<double>::max();
  return read_key(context_.part, key,
                  [=](const Setting& setting) { return setting.number(-most, most); });
}

bool Setup::boolean(const std::string& key) const {
  return read_key(context_.part, key, &Setting::boolean);
}

std::chrono::nanoseconds Setup::duration(const std::string& key) const {
  return read_key(context_.part, key, [](const Setting& setting) { return setting.duration(); });
}

std::filesystem::path Setup::path(const std::string& key) const {
  return read_key(context_.part, key, &Setting::file);
}

void Setup::refuse(const std::string& key, const std::string& why) const {
  throw Failed({Failure::Kind::query, QueryError(key, why).at(context_.part.label())});
}

std::vector<std::string> Setup::columns() const { return input_of(context_).names(); }

std::string Setup::type_of(const std::string& column) const {
  const auto index = find_input(context_, column);
  const DataType type = index ? context_.input->fields[*index].type : TypeId::null;
  return type == TypeId::null ? "null" : std::string(name_of(type));
}

template <ColumnValue T>
InputColumn<T> Setup::reads(const std::string& column) {
  const auto index = find_input(context_, column);
  if (!index) return {};
  constexpr TypeId wanted = type_for<T>;
  const DataType found = context_.input->fields[*index].type;
  if (!is_held_as(found, wanted) && found != TypeId::null &&
      !(is_number(found) && wanted == TypeId::float64)) {
    refuse("", fmt::format(
                   "the column {} is {}, expected {}; CAST it in a map, or list it in `columns`",
                   quote(column), name_of(found), name_of(wanted)));
  }
  return {*index, &DataType::list_of(found).members()[0].type};  // Members are stored for ever.
}

void Setup::keeps_columns() {
  if (!context_.input || !context_.has_output)
    throw std::logic_error("only an operator keeps columns");
  context_.keeps_columns = true;
}

template <ColumnValue T>
OutputColumn<T> Setup::writes(const std::string& column) {
  constexpr DataType type = type_for<T>;
  if (is_decimal(type) || is_nested(type))
    throw std::logic_error("writes() needs the type of " + quote(column) +
                           ", such as decimal(12,2) or int64[]");
  return writes<T>(column, name_of(type));
}

template <ColumnValue T>
OutputColumn<T> Setup::writes(const std::string& column, const std::string& type) {
  if (!context_.has_output) throw std::logic_error("a sink has no output");
  if (column.empty() || !is_utf8(column))
    refuse("", quote(column) + " cannot be the name of a column");
  const DataType parsed =
      refusing(context_.part, [&] { return expr::parse_type(expr::Origin("", type)); });
  if (!is_held_as(parsed, type_for<T>))
    refuse("", fmt::format("the column {} is {}, but is written as {}", quote(column),
                           name_of(parsed), name_of(type_for<T>)));
  context_.written.push_back({column, parsed});
  return {context_.written.size() - 1};
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SWELL_COLUMNS_OF(T)                                      \
  template InputColumn<T> Setup::reads<T>(const std::string&);   \
  template OutputColumn<T> Setup::writes<T>(const std::string&); \
  template OutputColumn<T> Setup::writes<T>(const std::string&, const std::string&);
// NOLINTEND(bugprone-macro-parentheses)
SWELL_FOR_EACH_COLUMN_VALUE(SWELL_COLUMNS_OF)

}  // namespace swell

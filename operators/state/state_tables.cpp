#include "operators/state/state_tables.hpp"

#include <fmt/format.h>

#include "data/ascii.hpp"

namespace swell {

namespace {

std::string spelling_of(const expr::BoundExpression& value, const Schema& input) {
  const auto column = value.as_column();
  return column && *column < input.fields.size() ? input.fields[*column].name
                                                 : normalized_expression(value.text());
}

}  // namespace

StateColumns operator+(StateColumns first, const StateColumns& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

StateColumns columns_of(const Schema& schema) {
  StateColumns columns;
  for (const Field& field : schema.fields)
    columns.push_back(
        {fmt::format("the column {} ({})", field.name, name_of(field.type)), field.layout()});
  for (const HiddenColumn role : schema.hidden)
    columns.push_back({std::string(name_of(role)), Layout::int64});
  return columns;
}

StateColumns columns_of(const States& states) {
  StateColumns columns;
  for (size_t i = 0; i < states.count(); ++i)
    columns.push_back({states.signature(i), Layout::text});
  return columns;
}

StateColumns columns_of(const char* what, const expr::BoundExpressions& values,
                        const Schema& input) {
  StateColumns columns;
  for (const expr::BoundExpression& value : values) {
    columns.push_back(
        {fmt::format("{} {} ({})", what, spelling_of(value, input), name_of(value.type())),
         value.type().layout()});
  }
  return columns;
}

std::string meaning_of(const Ordering& by, const Schema& input) {
  std::string text = by.values.empty() ? "no order" : "the order";
  for (size_t i = 0; i < by.values.size(); ++i) {
    text += fmt::format("{} {}{}{}", i == 0 ? "" : ",", spelling_of(by.values[i], input),
                        by.orders[i].descending ? " DESC" : "",
                        by.orders[i].nulls_first ? " NULLS FIRST" : "");
  }
  return text;
}

StateTable keyed_table(std::string name, StateTable::Kind kind, const StateColumns& keys,
                       const StateColumns& rest, std::string meaning, uint32_t more_identity) {
  const auto count = static_cast<uint32_t>(keys.size());
  return {.name = std::move(name),
          .kind = kind,
          .columns = keys + rest,
          .keys = count,
          .identity = kind == StateTable::Kind::map ? count + more_identity : 0,
          .meaning = std::move(meaning)};
}

}  // namespace swell

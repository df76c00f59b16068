#include "operators/match/sided_rows.hpp"

#include "data/column_builder.hpp"

namespace swell {

void Pairs::clear() {
  rows[left_side].clear();
  rows[right_side].clear();
  probes.clear();
}

SidedRows::SidedRows(const Pairing& pairing) : keys_(layouts_of(pairing.keys[left_side])) {
  for (const Port port : {left_side, right_side}) {
    const Schema& schema = pairing.sides[port];
    expr::BoundExpressions columns;
    for (size_t i = 0; i < schema.width(); ++i)
      columns.push_back(expr::BoundExpression::column(schema, i));
    std::vector<Layout> layouts = schema.layouts();
    const auto fields = std::ssize(schema.fields);
    columns.insert(columns.begin() + fields, pairing.keys[port].begin(), pairing.keys[port].end());
    layouts.insert(layouts.begin() + fields, keys_.begin(), keys_.end());
    sides_[port] = {expr::Projection(std::move(columns)), RowStore(layouts), schema.fields.size(),
                    schema.hidden.size(), columns_of(schema)};
    const StateColumns keys = key_columns(pairing.keys[port], schema);
    sides_[port].saved.insert(sides_[port].saved.begin() + fields, keys.begin(), keys.end());
  }
}

void SidedRows::add(Port side, const Batch& batch) {
  sides_[side].projection.for_each(
      batch, [&](const Batch& rows) { sides_[side].rows.append(rows.columns, rows.rows); });
}

std::span<Column> SidedRows::keys(Port side, Ids rows, Arena& arena, size_t spare) const {
  const auto columns = arena.allocate<Column>(keys_.size() + spare);
  for (size_t i = 0; i < keys_.size(); ++i)
    columns[i] = of(side).take(sides_[side].fields + i, rows, arena);
  return columns;
}

StateTable SidedRows::table(Port side, const char* what) const {
  const Side& own = sides_[side];
  StateTable table{.name = std::string(side == left_side ? "left " : "right ") + what,
                   .kind = StateTable::Kind::log,
                   .columns = own.saved,
                   .first_key = static_cast<uint32_t>(own.fields),
                   .keys = static_cast<uint32_t>(keys_.size())};
  if (own.hidden > 0) table.time = own.saved.size() - 1;
  return table;
}

Batch SidedRows::gather(const Pairs& pairs) {
  const Side& left = sides_[left_side];
  const auto columns =
      arena_.allocate<Column>(left.fields + sides_[right_side].fields + left.hidden);
  auto column = columns.begin();
  for (const Port port : {left_side, right_side}) {
    for (size_t i = 0; i < sides_[port].fields; ++i)
      *column++ = of(port).take(i, pairs.rows[port], arena_);
  }
  for (size_t i = left.rows.width() - left.hidden; i + 1 < left.rows.width(); ++i)
    *column++ = left.rows.take(i, pairs.rows[left_side], arena_);
  if (left.hidden > 0) {
    *column = build_column<EventTime>(Layout::int64, pairs.size(), arena_, [&](size_t i) {
      const auto time = [&](Port side) {
        const uint32_t row = pairs.rows[side][i];
        return sides_[side].hidden > 0 && row != no_row ? time_of(side, row) : min_time;
      };
      return std::optional(std::max(time(left_side), time(right_side)));
    });
  }
  return arena_.seal(columns, Selection::all(static_cast<uint32_t>(pairs.size())));
}

}  // namespace swell

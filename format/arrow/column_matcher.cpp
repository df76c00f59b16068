#include "format/arrow/column_matcher.hpp"

#include <fmt/format.h>

#include "data/column_draft.hpp"
#include "data/suggestion.hpp"
#include "data/value_text.hpp"
#include "expr/casts/caster.hpp"
#include "format/bytes/input_error.hpp"
#include "format/cell/listed_value.hpp"

namespace swell {
namespace {

// One that holds the values of both.
std::optional<DataType> common_type(DataType a, DataType b) {
  if (a == b || b == TypeId::null) return a;
  if (a == TypeId::null) return b;
  if (is_moment(a) && is_moment(b))
    return a == TypeId::timestamp || b == TypeId::timestamp ? TypeId::timestamp
                                                            : TypeId::timestamp_us;
  if (!is_number(a) || !is_number(b)) return std::nullopt;
  if (a == TypeId::float64 || b == TypeId::float64) return TypeId::float64;
  return DataType::decimal(max_precision, std::max(a.scale, b.scale));
}

}  // namespace

ColumnMatcher::Input::Input(std::string input_name, const ArrowSchema& schema)
    : name(std::move(input_name)) {
  for (const ArrowSchema* child :
       std::span(schema.children, static_cast<size_t>(schema.n_children)))
    columns.emplace_back(*child);
}

std::optional<size_t> ColumnMatcher::Input::find(const std::string& column) const {
  return place_named(columns, column, &ArrowColumn::name);
}

void ColumnMatcher::observe(const Input& input) {
  has_inputs_ = true;
  const auto note = [&](const Field& field, const std::string& why) {
    refusals_.try_emplace(
        field.name, fmt::format("the column {} of {} {}", quote(field.name), input.name, why));
  };
  for (size_t place = 0; place < input.columns.size(); ++place) {
    const ArrowColumn& column = input.columns[place];
    const auto is_it = [&](const Field& field) { return input.find(field.name) == place; };
    if (input.find(column.name()) != place) note({column.name()}, "is there twice");
    const auto listed = std::ranges::find_if(options_.columns, is_it);
    const bool is_listed = listed != options_.columns.end();
    auto field = std::ranges::find_if(fields_, is_it);
    if (field == fields_.end() && input.find(column.name()) != place) continue;
    if (field == fields_.end())
      field = fields_.insert(field, is_listed ? *listed : Field{column.name()});
    const auto both = is_listed ? field->type : common_type(field->type, column.type());
    if (!column.misfit().empty()) {
      note(*field, "has " + column.misfit() +
                       ", which no type of Swell's holds; leave it out of the query");
    } else if (!both || (column.type() != TypeId::null && column.type() != *both &&
                         !expr::is_castable(column.type(), *both))) {
      note(*field,
           fmt::format("is {}, and {} it is {}; list a type that suits in \"columns\"",
                       name_of(column.type()), is_listed ? "as listed" : "in an earlier file",
                       name_of(field->type)));
    } else {
      field->type = *both;
    }
  }
  if (fields_.size() > max_columns)
    throw QueryError("", fmt::format("more than the limit of {} columns", max_columns));
}

Schema ColumnMatcher::schema() {
  Schema found{fields_};
  for (const Field& listed : options_.columns) {
    if (has_inputs_ && !found.find(listed.name))
      throw QueryError("columns", "there is no column " + quote(listed.name) + "; " +
                                      suggest(listed.name, found.names()));
  }
  if (!options_.infer || !has_inputs_) found = {options_.columns, options_.infer};
  paths_.add_to(found);
  return found;
}

void ColumnMatcher::settle(const Schema& wanted) {
  fields_ = wanted.fields;
  for (const Field& field : fields_) {
    if (!field.pruned && refusals_.contains(field.name))
      throw QueryError("", refusals_.at(field.name));
  }
}

std::vector<size_t> ColumnMatcher::wanted_of(const Input& input) const {
  std::vector<size_t> places;
  for (size_t i = 0; i < fields_.size(); ++i) {
    const auto place =
        fields_[i].pruned || paths_.has_place(i) ? std::nullopt : input.find(fields_[i].name);
    if (place) places.push_back(*place);
  }
  std::ranges::sort(places);
  places.erase(std::ranges::unique(places).begin(), places.end());
  return places;
}

std::optional<Column> ColumnMatcher::from_path(const Input& input, size_t field, uint32_t count,
                                               Arena& arena) {
  if (!paths_.has_place(field)) return std::nullopt;
  std::vector<Cell> cells(fields_.size());
  paths_.fill(input.name, cells);
  const Cell& cell = cells[field];
  std::string room;
  const Datum value = cell.kind == Cell::Kind::null
                          ? Datum()
                          : read_cell(cell, fields_[field].type, Strictness::convert, room);
  if (is_null(value) && cell.kind != Cell::Kind::null)
    throw InputError(describe_misfit(cell, fields_[field]));
  ColumnDraft draft(fields_[field].layout());
  for (uint32_t i = 0; i < count; ++i) draft.append(value);
  return draft.copy_to(arena);
}

Column ColumnMatcher::converted(const ArrowColumn& column, const ArrowArray& array, int64_t first,
                                uint32_t count, DataType to) try {
  if (!column.misfit().empty()) throw InputError("it has " + column.misfit());
  const bool is_listed = place_named(options_.columns, column.name(), &Field::name).has_value();
  return column.read_as(to, !is_listed, array, first, count, arena_);
} catch (const InputError& error) {
  throw InputError(fmt::format("column {}: {}", quote(column.name()), error.what()));
}

Batch ColumnMatcher::batch_of(const Input& input, const std::vector<size_t>& places,
                              const ArrowArray& rows, const Lease& lease, int64_t first,
                              uint32_t count) {
  const auto array_at = [&](size_t place) -> const ArrowArray& {
    return *rows.children[std::ranges::lower_bound(places, place) - places.begin()];
  };
  size_t weight = 0;
  for (const size_t place : wanted_of(input)) {
    const auto bytes = [&] {
      return input.columns[place].bytes_of(array_at(place), rows.offset + first, count);
    };
    size_t size = bytes();
    for (; size > max_row_bytes && count > 1; size = bytes()) count /= 2;
    weight += size;
  }
  const auto columns = arena_.allocate<Column>(fields_.size());
  for (size_t i = 0; i < fields_.size(); ++i) {
    const Field& field = fields_[i];
    if (field.layout() == Layout::none) {
      columns[i] = {};
    } else if (const auto constant = from_path(input, i, count, arena_)) {
      columns[i] = *constant;
    } else if (const auto place = input.find(field.name)) {
      columns[i] = converted(input.columns[*place], array_at(*place), rows.offset + first, count,
                             field.type);
    } else {
      ColumnDraft nulls(field.layout());
      for (uint32_t row = 0; row < count; ++row) nulls.append({});
      columns[i] = nulls.copy_to(arena_);
    }
  }
  arena_.keep(lease);
  Batch batch = arena_.seal(columns, Selection::all(count));
  batch.weight = std::max(batch.weight, weight);
  return batch;
}

}  // namespace swell

#include "library/parts/row_builder.hpp"

#include <bit>
#include <cmath>

#include "data/column_builder.hpp"
#include "data/decimal.hpp"
#include "data/limits.hpp"
#include "data/match.hpp"
#include "data/suggestion.hpp"

namespace swell {

template <ColumnValue T>
std::optional<T> Row::operator[](InputColumn<T> input) const {
  if (input.index >= batch_.columns.size())
    throw std::logic_error("it read a column that did not come from reads()");
  const Column& column = batch_.columns[input.index];
  const uint32_t row = batch_.rows[place_];
  if (!column.has_value(row)) return std::nullopt;
  if constexpr (std::same_as<T, std::string_view>) {
    return column.text(row);
  } else if constexpr (std::same_as<T, double>) {
    if (column.layout == Layout::float64) return value_at<double>(column, row);
    return decimal_as_float(unscaled(datum_at(column, row)), input.type ? input.type->scale : 0);
  } else if constexpr (std::integral<T>) {
    return static_cast<T>(word_at(column, row));
  } else {
    return std::get<T>(to_value(datum_at(column, row), input.type ? *input.type : type_for<T>));
  }
}

template <ColumnValue T>
void Emitter::set(OutputColumn<T> column, std::type_identity_t<std::optional<T>> value) {
  RowBuilder::Value& to = builder_.value_of(column.index, type_for<T>);
  try {
    if (!value) {
      to.set({});
    } else if constexpr (std::same_as<T, std::string_view>) {
      to.set(text_datum(*value, to.field.type, builder_.bytes_));
    } else if constexpr (std::same_as<T, int64_t>) {
      to.set(*value);
    } else {
      to.set(to_datum(std::move(*value), to.field.type, builder_.bytes_));
    }
  } catch (const std::invalid_argument& error) {
    throw RowError("column " + quote(to.field.name) + ": " + error.what());
  }
}

void RowBuilder::Value::set(const Datum& datum) {
  validity = !is_null(datum);
  match(
      datum, [](std::monostate) {},
      [this](Text given) {
        if (given.size() > max_row_bytes)
          throw std::invalid_argument("the text is past the limit of 16 MiB for a row");
        text = given;
      },
      [this](auto fixed) { std::memcpy(words.data(), &fixed, sizeof fixed); });
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SWELL_VALUES_OF(T)                                         \
  template std::optional<T> Row::operator[](InputColumn<T>) const; \
  template void Emitter::set<T>(OutputColumn<T>, std::optional<T>);
// NOLINTEND(bugprone-macro-parentheses)
SWELL_FOR_EACH_COLUMN_VALUE(SWELL_VALUES_OF)

void Emitter::emit() { builder_.emit(); }

RowBuilder::RowBuilder(const Setup::Context& context, size_t hidden_columns)
    : hidden_columns_(hidden_columns) {
  if (context.keeps_columns) kept_layouts_ = Schema{context.input->fields}.layouts();
  for (const Field& field : context.written) row_.push_back({field});
  row_.resize(row_.size() + hidden_columns, {{"", TypeId::timestamp}});
  for (const Value& value : row_) written_layouts_.push_back(value.field.type.layout());
  written_ = RowStore(written_layouts_);
}

RowBuilder::Value& RowBuilder::value_of(size_t column, TypeId type) {
  if (column >= row_.size() - hidden_columns_ || !is_held_as(row_[column].field.type, type))
    throw std::logic_error("it set a column that did not come from writes()");
  return row_[column];
}

void RowBuilder::set_hidden(std::span<const EventTime> values) {
  for (size_t i = 0; Value & value : std::span(row_).last(hidden_columns_)) value.set(values[i++]);
}

void RowBuilder::emit() {
  columns_.clear();
  size_t bytes = 0;
  for (Value& value : row_) {
    const DataType type = value.field.type;
    bytes += value.offsets[1] = value.validity ? static_cast<uint32_t>(value.text.size()) : 0;
    const void* values =
        type.layout() == Layout::text ? static_cast<void*>(value.text.data()) : value.words.data();
    columns_.push_back({type.layout(), values, &value.validity, value.offsets.data()});
  }
  if (bytes > max_row_bytes) throw RowError("the row is past the limit of 16 MiB");
  written_.append(columns_, Selection::all(1));
  places_.push_back(place_);
  clear_row();
}

void RowBuilder::clear_row() {
  for (Value& value : std::span(row_).first(row_.size() - hidden_columns_)) value.validity = 0;
}

std::vector<Batch> RowBuilder::finish(const Batch& input) {
  std::vector<Batch> batches;
  RowStore kept(kept_layouts_);
  if (input.size() > 0 && !places_.empty()) kept.append(input.columns, input.rows);
  std::vector<uint32_t> ids;
  for (size_t done = 0; done < places_.size(); done += ids.size()) {
    const Ids places = Ids(places_).subspan(done);
    number_from(done,
                input.size() > 0 ? kept.piece_of(places) : std::min(places.size(), rows_per_piece),
                ids);
    ids.resize(written_.piece_of(ids));
    const auto columns = arena_.allocate<Column>(kept.width() + written_.width());
    for (size_t i = 0; i < kept.width(); ++i)
      columns[i] = kept.take(i, places.first(ids.size()), arena_);
    for (size_t i = 0; i < written_.width(); ++i)
      columns[kept.width() + i] = written_.take(i, ids, arena_);
    batches.push_back(arena_.seal(columns, Selection::all(static_cast<uint32_t>(ids.size()))));
  }
  places_.clear();
  written_ = RowStore(written_layouts_);
  clear_row();
  return batches;
}

}  // namespace swell

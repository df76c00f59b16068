#include "tests/operators/table.hpp"

#include <algorithm>
#include <cmath>

#include "data/error.hpp"
#include "data/spelling.hpp"
#include "format/core/row_writer.hpp"
#include "tests/timestamps.hpp"

namespace swell {
namespace {

template <class T>
const T* copy_of(const std::vector<T>& values, Arena& arena) {
  const auto copy = arena.allocate<T>(values.size());
  std::ranges::copy(values, copy.begin());
  return copy.data();
}

template <class T>
const T* parsed(const Cells& cells, T harmful, Arena& arena, auto parse) {
  std::vector<T> values;
  values.reserve(cells.values.size());
  for (const auto& cell : cells.values) values.push_back(cell ? parse(*cell).value() : harmful);
  return copy_of(values, arena);
}

Column column_of(const Cells& cells, Arena& arena) {
  Column column{cells.type.layout()};
  if (cells.type == TypeId::null) return column;
  std::vector<uint8_t> validity(validity_bytes(cells.values.size()));
  std::vector<char> text;
  std::vector<uint32_t> offsets{0};
  for (size_t row = 0; row < cells.values.size(); ++row) {
    if (cells.values[row]) validity[row / 8] |= static_cast<uint8_t>(1 << (row % 8));
    const std::string value = cells.values[row].value_or("(\xff");
    text.insert(text.end(), value.begin(), value.end());
    offsets.push_back(static_cast<uint32_t>(text.size()));
  }
  if (std::ranges::count(cells.values, std::optional<std::string>()) > 0) {
    column.validity = copy_of(validity, arena);
  }
  if (is_text(cells.type)) {
    column.values = copy_of(text, arena);
    column.offsets = copy_of(offsets, arena);
  } else if (cells.type == TypeId::boolean) {
    column.values = parsed<uint8_t>(cells, 0xff, arena, [](const std::string& cell) {
      return std::optional<uint8_t>(cell == "true");
    });
  } else if (cells.type == TypeId::float64) {
    column.values = parsed<double>(cells, NAN, arena, parse_float64);
  } else {
    const auto parse_time = cells.type == TypeId::date ? parse_date : parse_timestamp;
    column.values = parsed<int64_t>(cells, INT64_MIN, arena,
                                    cells.type == TypeId::int64 ? parse_int64 : parse_time);
  }
  return column;
}

}  // namespace

Table::Table(const std::vector<Cells>& columns) {
  Arena arena;
  std::vector<Column> built;
  for (const Cells& cells : columns) {
    schema.fields.push_back({cells.name, cells.type});
    built.push_back(column_of(cells, arena));
  }
  const auto rows = static_cast<uint32_t>(columns.at(0).values.size());
  batch = arena.seal({copy_of(built, arena), built.size()}, Selection::all(rows));
}

Table Table::counting(size_t rows) {
  Cells cells{"n", TypeId::int64, {}};
  for (size_t n = 0; n < rows; ++n) cells.values.emplace_back(std::to_string(n));
  return {cells};
}

Batch Table::select(std::vector<uint32_t> rows) {
  selected = std::move(rows);
  return {batch.columns, Selection::of(selected), batch.weight, batch.lease};
}

Lines Collector::lines(Port port) const {
  Lines all;
  for (const auto& [left_by, batch] : emitted) {
    for (size_t i = 0; left_by == port && i < batch.size(); ++i) {
      std::string& line = all.emplace_back();
      for (const Column& column : batch.columns) {
        if (&column != batch.columns.data()) line += ',';
        if (!column.has_value(batch.rows[i])) {
          line += "null";
          continue;
        }
        append_plain(line, column, schema.fields.at(&column - batch.columns.data()).type,
                     batch.rows[i]);
      }
    }
  }
  return all;
}

Lines run(const std::unique_ptr<Planned>& op, const Table& table, const Batch* batch) {
  Collector output(op->bind({&table.schema, 1})[0]);
  op->on_batch(0, batch ? *batch : table.batch, output);
  return output.lines();
}

std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const QueryError& error) {
    return error.at("").substr(1);
  }
  return "accepted";
}

}  // namespace swell

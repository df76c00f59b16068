#include "data/error.hpp"
#include "format/arrow/arrow_builder.hpp"
#include "format/arrow/arrow_column.hpp"
#include "library/parts/values.hpp"
#include "library/query/run.hpp"

namespace swell {

size_t ResultBatch::size() const { return rows_->batch.size(); }

ResultBatch ResultBatch::after(size_t rows) const {
  const auto first = static_cast<uint32_t>(std::min(rows, size()));
  return ResultBatch(std::make_shared<Rows>(
      Rows{rows_->schema, rows_->batch.slice(first, rows_->batch.size() - first)}));
}

std::vector<std::string> ResultBatch::columns() const {
  const OwnedSchema schema = ArrowBuilder(*rows_->schema).schema();
  std::vector<std::string> names;
  for (const ArrowSchema* column :
       std::span(schema.children, static_cast<size_t>(schema.n_children)))
    names.emplace_back(column->name);
  return names;
}

ArrowData ResultBatch::to_arrow(Intervals intervals) const try {
  ArrowBuilder builder(*rows_->schema, intervals == Intervals::duration ? ArrowIntervals::durations
                                                                        : ArrowIntervals::exact);
  ArrowData data;
  data.schema = builder.schema().disowned();
  data.array = (size() == 0 ? builder.finish() : builder.array_of(rows_->batch)).disowned();
  return data;
} catch (const RowError& error) {
  throw QueryFailed(error.what());
}

// By way of Arrow, where the columns of a nested object are one struct.
std::vector<types::List> ResultBatch::to_values() const {
  const ArrowData data = to_arrow();
  std::vector<types::List> rows(size());
  for (types::List& row : rows) row.reserve(static_cast<size_t>(data.schema.n_children));
  std::string room;
  for (int64_t place = 0; place < data.schema.n_children; ++place) {
    const ArrowColumn column(*data.schema.children[place]);
    for (int64_t number = 0; types::List & row : rows)
      row.push_back(
          to_value(column.value_at(*data.array.children[place], number++, room), column.type()));
  }
  return rows;
}

}  // namespace swell

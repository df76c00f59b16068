// Spells the rows of a stream as lines of text.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "data/column.hpp"
#include "data/schema.hpp"

namespace swell {

class RowWriter {
 public:
  virtual ~RowWriter() = default;

  // The line that goes before all rows, with its line end; empty if there is none.
  virtual std::string header() const { return ""; }

  // Appends one row, with its line end.
  virtual void append(std::string& out, std::span<const Column> columns, size_t row) const = 0;
};

// No two columns have the same name.
std::unique_ptr<RowWriter> make_csv_writer(const Schema& schema, bool spreadsheet = false);
std::unique_ptr<RowWriter> make_json_writer(const Schema& schema);

// Appends a value that is not null, with no quotes or escapes.
void append_plain(std::string& out, const Column& column, DataType type, size_t row);

}  // namespace swell

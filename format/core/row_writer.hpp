// Turns the rows of a stream into bytes.
#pragma once

#include <cstddef>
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
  virtual void append(std::string& out, std::span<const Column> columns, size_t row) = 0;

  // No more rows are waiting for now. Appends any that it has held back.
  virtual void flush(std::string& /*out*/) {}

  // The bytes that go after all rows. Called once.
  virtual std::string trailer() { return ""; }
};

// Appends a value that is not null, with no quotes or escapes.
void append_plain(std::string& out, const Column& column, DataType type, size_t row);

}  // namespace swell

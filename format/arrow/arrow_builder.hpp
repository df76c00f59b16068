// Gathers rows as Arrow's arrays.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "data/batch.hpp"
#include "data/datum.hpp"
#include "data/schema.hpp"
#include "format/arrow/c_data.hpp"

namespace swell {

enum class ArrowIntervals {
  text,       // Parquet, and most of Arrow's readers, cannot hold ours.
  exact,      // Months, days and nanoseconds.
  durations,  // Nanoseconds, with 30 days to a month.
};

// Its array is a struct of the columns. The columns of a nested object are a struct again.
class ArrowBuilder {
 public:
  explicit ArrowBuilder(const Schema& schema, ArrowIntervals intervals = ArrowIntervals::text);

  OwnedSchema schema() const;
  void append(std::span<const Column> columns, size_t row);
  int64_t rows() const { return length_; }
  size_t bytes() const;
  // Starts afresh.
  OwnedArray finish();

  // In place of those two, for a batch whose rows are a run. Where Swell's layout is Arrow's, the
  // array views the batch, and keeps its lease.
  OwnedArray array_of(const Batch& batch);

 private:
  ArrowBuilder(std::string name, DataType type, ArrowIntervals intervals);

  void add_field(const Schema& schema, size_t column, size_t depth);
  bool has_value(std::span<const Column> columns, size_t row) const;
  void append(const Datum& value);
  void push_validity(bool is_valid);
  void push(auto value) { values_.append(reinterpret_cast<const char*>(&value), sizeof value); }
  std::string format() const;
  bool has_offsets() const;
  bool can_view(const Column& column) const;

  std::string name_;
  DataType type_;
  ArrowIntervals intervals_;
  // The row's column that holds this value. For a nested object, the column of its marker, if any.
  std::optional<size_t> column_;
  bool is_object_ = false;
  std::vector<ArrowBuilder> children_;

  int64_t length_ = 0;
  int64_t nulls_ = 0;
  std::string validity_;
  std::string values_;  // The values, or else the offsets without the first.
  std::string text_;
};

}  // namespace swell

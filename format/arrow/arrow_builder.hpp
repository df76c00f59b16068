// Gathers rows as Arrow's arrays.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "data/datum.hpp"
#include "data/schema.hpp"
#include "format/arrow/c_data.hpp"

namespace swell {

// Its array is a struct of the columns. The columns of a nested object are a struct again, and an
// interval is text, since neither Parquet nor most of Arrow's readers can hold ours.
class ArrowBuilder {
 public:
  explicit ArrowBuilder(const Schema& schema);

  OwnedSchema schema() const;
  void append(std::span<const Column> columns, size_t row);
  int64_t rows() const { return length_; }
  size_t bytes() const;
  // Starts afresh.
  OwnedArray finish();

 private:
  ArrowBuilder(std::string name, DataType type);

  void add_field(const Schema& schema, size_t column, size_t depth);
  bool has_value(std::span<const Column> columns, size_t row) const;
  void append(const Datum& value);
  void push_validity(bool is_valid);
  void push(auto value) { values_.append(reinterpret_cast<const char*>(&value), sizeof value); }
  std::string format() const;

  std::string name_;
  DataType type_;
  // Of a row, that has its value. For a nested object, that of any marker.
  std::optional<size_t> column_;
  bool is_object_ = false;
  std::vector<ArrowBuilder> children_;

  int64_t length_ = 0;
  int64_t nulls_ = 0;
  std::string validity_;
  std::string values_;  // Or the offsets, without their first.
  std::string text_;
};

}  // namespace swell

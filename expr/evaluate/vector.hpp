// The values of an expression for some rows, side by side. Unlike a Column it spends a byte on each
// row's validity and holds text as views, which suits tight loops, and it may be one constant.
#pragma once

#include <cstddef>
#include <cstdint>

#include "data/batch.hpp"
#include "data/datum.hpp"
#include "data/utf8.hpp"
#include "expr/evaluate/workspace.hpp"

namespace swell::expr {

struct Vector {
  DataType type = TypeId::null;
  const void* values = nullptr;    // Under a null, readable but unspecified.
  const uint8_t* valid = nullptr;  // 0 or 1. Absent if every row has a value.
  bool constant = false;           // The first value and validity stand for every row.

  static Vector null(DataType type);

  bool has_value(size_t row) const { return !valid || valid[constant ? 0 : row] != 0; }

  template <class T>
  const T* as() const {
    return static_cast<const T*>(values);
  }

  template <class T>
  T at(size_t row) const {
    return as<T>()[constant ? 0 : row];
  }

  Datum datum(size_t row) const {
    if (!has_value(row)) return {};
    return visit_layout(type.layout(), [&]<class T>(T) { return Datum(at<T>(row)); });
  }
};

// The selected rows of a column. The result may view the column.
Vector load(const Column& column, DataType type, Selection rows, Workspace& work);
// A column that views nothing but `arena`.
Column store(const Vector& vector, size_t rows, Workspace& work, Arena& arena);

// Fills a vector of any type, a row at a time. A row that is not set is null.
class VectorBuilder {
 public:
  VectorBuilder(DataType type, size_t rows, Workspace& work);

  // Text must last as long as the workspace's chunk.
  void set(size_t row, const Datum& value);
  // `item` is the bytes of an item of a list or struct, or empty for null. They must last as long
  // as the value.
  void set_item(size_t row, Text item);

  Vector vector() const { return {type_, values_, valid_}; }

 private:
  DataType type_;
  Workspace& work_;
  void* values_;
  uint8_t* valid_;
  std::string unescaped_;
};

// The values at `positions`, side by side; and the reverse, with zeros between them.
Vector pick(const Vector& vector, Selection positions, Workspace& work);
Vector spread(const Vector& vector, Selection positions, size_t rows, Workspace& work);

}  // namespace swell::expr

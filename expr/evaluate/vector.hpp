// The values of an expression for some rows, side by side. Unlike a Column it spends a byte on each
// row's validity and holds text as views, which suits tight loops, and it may be one constant.
#pragma once

#include <cstddef>
#include <cstdint>

#include "data/batch.hpp"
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
};

// The selected rows of a column. The result may view the column.
Vector load(const Column& column, DataType type, Selection rows, Workspace& work);
// A column that views nothing but `arena`.
Column store(const Vector& vector, size_t rows, Workspace& work, Arena& arena);

// The values at `positions`, side by side; and the reverse, with zeros between them.
Vector pick(const Vector& vector, Selection positions, Workspace& work);
Vector spread(const Vector& vector, Selection positions, size_t rows, Workspace& work);

}  // namespace swell::expr

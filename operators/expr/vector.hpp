// The values of an expression for some rows, side by side. Unlike a Column it spends a byte on each
// row's validity and holds text as views, which suits tight loops, and it may be one constant.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/data/batch.hpp"
#include "operators/expr/utf8.hpp"
#include "operators/expr/workspace.hpp"

namespace swell::expr {

struct Vector {
  Type type = Type::null;
  const void* values = nullptr;    // Under a null, readable but unspecified.
  const uint8_t* valid = nullptr;  // 0 or 1. Absent if every row has a value.
  bool constant = false;           // The first value and validity stand for every row.

  static Vector null(Type type);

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

// Calls `visit` with a zero of the C++ type in which a vector holds `type`.
auto with_storage(Type type, auto visit) {
  if (is_text(type)) return visit(Text());
  if (type == Type::float64) return visit(double{});
  if (width_of(type) == sizeof(int64_t)) return visit(int64_t{});
  return visit(uint8_t{});
}

// The selected rows of a column. The result may view the column.
Vector load(const Column& column, Selection rows, Workspace& work);
// A column that views nothing but `arena`.
Column store(const Vector& vector, size_t rows, Workspace& work, Arena& arena);

// The values at `positions`, side by side; and the reverse, with zeros between them.
Vector pick(const Vector& vector, Selection positions, Workspace& work);
Vector spread(const Vector& vector, Selection positions, size_t rows, Workspace& work);

}  // namespace swell::expr

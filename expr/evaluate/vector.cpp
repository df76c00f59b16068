#include "expr/evaluate/vector.hpp"

#include <algorithm>
#include <type_traits>

#include "data/items.hpp"

namespace swell::expr {
namespace {

template <class T>
const T* pick_values(const T* values, Selection rows, Workspace& work) {
  if (!rows.list) return values + rows.first;
  T* picked = work.allocate<T>(rows.count);
  for (size_t i = 0; i < rows.count; ++i) picked[i] = values[rows.list[i]];
  return picked;
}

template <class T>
const T* spread_values(const T* values, Selection positions, size_t rows, Workspace& work) {
  T* all = work.filled(rows, T{});
  for (size_t i = 0; i < positions.count; ++i) all[positions[i]] = values[i];
  return all;
}

template <class T>
const T* read_rows(Selection rows, Workspace& work, auto read) {
  T* values = work.allocate<T>(rows.count);
  for (size_t i = 0; i < rows.count; ++i) values[i] = read(rows[i]);
  return values;
}

const uint8_t* store_validity(const Vector& vector, size_t rows, Arena& arena) {
  if (!vector.valid) return nullptr;
  const auto bits = arena.allocate<uint8_t>(validity_bytes(rows));
  std::ranges::fill(bits, 0);
  for (size_t i = 0; i < rows; ++i) {
    bits[i / 8] |= static_cast<uint8_t>(unsigned{vector.has_value(i)} << (i % 8));
  }
  return bits.data();
}

void store_text(const Vector& vector, size_t rows, Workspace& work, Arena& arena, Column& column) {
  const auto text = [&](size_t i) { return vector.has_value(i) ? vector.at<Text>(i) : Text(); };
  size_t bytes = 0;
  for (size_t i = 0; i < rows; ++i) bytes += text(i).size();
  work.charge(bytes);
  char* values = arena.allocate<char>(bytes).data();
  uint32_t* offsets = arena.allocate<uint32_t>(rows + 1).data();
  offsets[0] = 0;
  for (size_t i = 0; i < rows; ++i) {
    const char* end = std::ranges::copy(text(i), values + offsets[i]).out;
    offsets[i + 1] = static_cast<uint32_t>(end - values);
  }
  column.values = values;
  column.offsets = offsets;
}

}  // namespace

Vector Vector::null(DataType type) {
  return visit_layout(type.layout(), [&]<class T>(T) {
    static constexpr T zero{};
    static constexpr uint8_t absent = 0;
    return Vector{type, &zero, &absent, true};
  });
}

Vector load(const Column& column, DataType type, Selection rows, Workspace& work) {
  Vector vector{type};
  if (column.validity) {
    vector.valid = read_rows<uint8_t>(rows, work, [bits = column.validity](uint32_t row) {
      return static_cast<uint8_t>((bits[row / 8] >> (row % 8)) & 1);
    });
  }
  visit_layout(column.layout, [&]<class T>(T) {
    if constexpr (std::is_same_v<T, Text>) {
      vector.values = read_rows<T>(rows, work, [&](uint32_t row) { return column.text(row); });
    } else if constexpr (std::is_same_v<T, uint8_t>) {
      // Masks are summed to size lists, so a byte from outside must not be more than 1.
      vector.values =
          read_rows<T>(rows, work, [&](uint32_t row) { return column.as<T>()[row] != 0; });
    } else {
      vector.values = pick_values(column.as<T>(), rows, work);
    }
  });
  return vector;
}

Column store(const Vector& vector, size_t rows, Workspace& work, Arena& arena) {
  if (vector.type == TypeId::null) return {};
  Column column{.layout = vector.type.layout(), .validity = store_validity(vector, rows, arena)};
  visit_layout(vector.type.layout(), [&]<class T>(T) {
    if constexpr (std::is_same_v<T, Text>) {
      store_text(vector, rows, work, arena, column);
    } else {
      T* values = arena.allocate<T>(rows).data();
      vector.constant ? std::fill_n(values, rows, vector.at<T>(0))
                      : std::copy_n(vector.as<T>(), rows, values);
      column.values = values;
    }
  });
  return column;
}

VectorBuilder::VectorBuilder(DataType type, size_t rows, Workspace& work)
    : type_(type),
      work_(work),
      values_(
          visit_layout(type.layout(), [&](auto zero) -> void* { return work.filled(rows, zero); })),
      valid_(work.filled<uint8_t>(rows, 0)) {}

void VectorBuilder::set(size_t row, const Datum& value) {
  valid_[row] = !is_null(value);
  if (is_null(value)) return;
  visit_layout(type_.layout(),
               [&]<class T>(T) { static_cast<T*>(values_)[row] = std::get<T>(value); });
}

void VectorBuilder::set_item(size_t row, Text item) {
  if (item.empty()) return;
  Datum value = ItemReader::decode_item(item, type_, unescaped_);
  if (auto* text = std::get_if<Text>(&value); text && text->data() == unescaped_.data())
    *text = work_.copy(*text);
  set(row, value);
}

Vector pick(const Vector& vector, Selection positions, Workspace& work) {
  if (vector.constant) return vector;
  return visit_layout(vector.type.layout(), [&]<class T>(T) {
    return Vector{vector.type, pick_values(vector.as<T>(), positions, work),
                  vector.valid ? pick_values(vector.valid, positions, work) : nullptr};
  });
}

Vector spread(const Vector& vector, Selection positions, size_t rows, Workspace& work) {
  if (vector.constant) return vector;
  return visit_layout(vector.type.layout(), [&]<class T>(T) {
    return Vector{vector.type, spread_values(vector.as<T>(), positions, rows, work),
                  vector.valid ? spread_values(vector.valid, positions, rows, work) : nullptr};
  });
}

}  // namespace swell::expr

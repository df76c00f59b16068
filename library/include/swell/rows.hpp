// What a source, operator or sink of one's own sees of its query, and of its rows.
#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "swell/types.hpp"

namespace swell {

// A column of int64 or of decimals may also be read as double, and one of json as its text.
template <class T>
concept ColumnValue =
    std::same_as<T, bool> || std::same_as<T, int64_t> || std::same_as<T, double> ||
    std::same_as<T, std::string_view> || std::same_as<T, Date> || std::same_as<T, Timestamp> ||
    std::same_as<T, types::Decimal> || std::same_as<T, types::TimestampUs> ||
    std::same_as<T, types::Time> || std::same_as<T, types::Interval> ||
    std::same_as<T, types::Blob> || std::same_as<T, types::List> || std::same_as<T, types::Struct>;

struct DataType;

template <ColumnValue T>
struct InputColumn {
  size_t index = SIZE_MAX;
  const DataType* type = nullptr;
};

template <ColumnValue T>
struct OutputColumn {
  size_t index = SIZE_MAX;
};

// For a part's constructor, and gone after it. A call that finds the query wrong throws, and the
// program then exits with 2 before any row has moved.
class Setup {
 public:
  // The part's keys in the query. Each but the first refuses one that is missing, or of another
  // kind.
  bool has(const std::string& key) const;
  std::string text(const std::string& key) const;
  std::vector<std::string> texts(const std::string& key) const;  // One, or a list.
  int64_t integer(const std::string& key) const;
  double number(const std::string& key) const;
  bool boolean(const std::string& key) const;
  std::chrono::nanoseconds duration(const std::string& key) const;
  std::filesystem::path path(const std::string& key) const;  // Relative to the query file.
  [[noreturn]] void refuse(const std::string& key, const std::string& why) const;

  // The input's columns. A type is spelt as in a query, or is "null" if the column has no value at
  // all.
  std::vector<std::string> columns() const;
  std::string type_of(const std::string& column) const;
  template <ColumnValue T>
  InputColumn<T> reads(const std::string& column);

  // The output's columns are the input's, if they are kept, and then those that are written.
  void keeps_columns();
  template <ColumnValue T>
  OutputColumn<T> writes(const std::string& column);
  // With the type as a query spells it, which a Decimal, a List and a Struct need: "decimal(12,2)".
  template <ColumnValue T>
  OutputColumn<T> writes(const std::string& column, const std::string& type);

  struct Context;
  explicit Setup(Context& context) : context_(context) {}

 private:
  Context& context_;
};

struct Batch;

// It lasts for one call, and so does its text.
class Row {
 public:
  // Nothing for null.
  template <ColumnValue T>
  std::optional<T> operator[](InputColumn<T> column) const;

  Row(const Batch& batch, uint32_t place) : batch_(batch), place_(place) {}

 private:
  const Batch& batch_;
  uint32_t place_;
};

class RowBuilder;

class Emitter {
 public:
  // Text is copied, and must be UTF-8. A number that is not finite is null. A value that the
  // column's type cannot hold unchanged is an error.
  template <ColumnValue T>
  void set(OutputColumn<T> column, std::type_identity_t<std::optional<T>> value);
  // Gives a row of what has been set since the last, with nulls for the rest. It has the kept
  // columns, and the event time, of the row that the operator was given.
  void emit();

  explicit Emitter(RowBuilder& builder) : builder_(builder) {}

 private:
  RowBuilder& builder_;
};

}  // namespace swell

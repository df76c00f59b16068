// Reads Arrow's arrays of one type as Swell's values.
#pragma once

#include <string>
#include <vector>

#include "data/arena.hpp"
#include "data/data_type.hpp"
#include "data/datum.hpp"
#include "format/arrow/c_data.hpp"

namespace swell {

// The arrays must be valid. A value that its type cannot hold throws InputError.
class ArrowColumn {
 public:
  explicit ArrowColumn(const ArrowSchema& schema, size_t depth = 0);

  const std::string& name() const { return name_; }
  DataType type() const { return type_; }
  // What it has that no type of Swell's holds, or nothing. The calls below need that.
  const std::string& misfit() const { return misfit_; }

  // Text views the array or `room`.
  Datum value_at(const ArrowArray& array, int64_t row, std::string& room) const;
  // About how many bytes the `count` rows from `first` on take.
  size_t bytes_of(const ArrowArray& array, int64_t first, uint32_t count) const;
  // Reads `count` rows from `first` on. Where Arrow's layout is Swell's, the result views the
  // array.
  Column read(const ArrowArray& array, int64_t first, uint32_t count, Arena& arena) const;

  // The same, converted as a listed column's values are. If it must be `exact`, a value that the
  // conversion would change is refused.
  Column read_as(DataType type, bool exact, const ArrowArray& array, int64_t first, uint32_t count,
                 Arena& arena) const;

 private:
  // How the values lie in an array.
  enum class Storage : uint8_t {
    none,
    bits,
    signed_integer,
    unsigned_integer,
    real,
    decimal,
    bytes,
    byte_views,
    fixed_bytes,
    months,
    days_and_ms,
    months_days_ns,
    parquet_span,
    uuid,
    list,
    list_view,
    fixed_list,
    structure,
    dictionary,
    runs
  };

  void read_format(Text format);
  void read_time_format(Text format);
  void read_nested_format(Text format);
  void read_extension(Text name);
  void set(Storage storage, DataType type, size_t width = 0);

  int64_t integer_at(const ArrowArray& array, int64_t index, size_t buffer = 1) const;
  Datum number_at(const ArrowArray& array, int64_t index) const;
  Datum decimal_at(const ArrowArray& array, int64_t index) const;
  Text bytes_at(const ArrowArray& array, int64_t index) const;
  Datum interval_at(const ArrowArray& array, int64_t index) const;
  Text items_at(const ArrowArray& array, int64_t index, std::string& room) const;
  // These take all the rows at once. Each is false if the values need a closer look.
  bool read_numbers(const ArrowArray& array, int64_t index, uint32_t count, Column& column,
                    Arena& arena) const;
  bool read_bytes(const ArrowArray& array, int64_t index, uint32_t count, Column& column,
                  Arena& arena) const;

  std::string name_;
  DataType type_;
  std::string misfit_;
  Storage storage_ = Storage::none;
  size_t width_ = 0;        // The bytes of a value or an offset, or the items of a fixed list.
  int64_t multiplier_ = 1;  // Converts the array's unit of time to the type's.
  bool counts_ms_ = false;  // The array holds dates as milliseconds.
  std::vector<ArrowColumn> children_;  // For a dictionary, its indexes and then its values.
};

}  // namespace swell

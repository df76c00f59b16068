// The state of a group that keeps its rows: pairs of a sort key and a value, end to end in one
// buffer, in the order in which they came.
#pragma once

#include <string>
#include <vector>

#include "data/growing_array.hpp"
#include "data/layout.hpp"
#include "transport/core/bytes.hpp"

namespace swell::expr {

class Records {
 public:
  struct Record {
    Text key;
    Text value;
  };

  // If they are `distinct`, only the first record with each key counts.
  explicit Records(bool distinct = false) : distinct_(distinct) {}

  void add(Record record);
  // Takes out the first equal one. The records are not distinct.
  void remove(Record record);
  void merge(const Records& other);

  // Sets `records` to views of them all, by key and then by arrival.
  void sort_into(GrowingArray<Record>& records) const;

  static constexpr size_t result_shares = 2;  // For the views, and for a copy of what is distinct.
  size_t heap_bytes() const { return bytes_.bytes(); }
  void save(ByteWriter& out) const { out.put_bytes(std::as_bytes(std::span(bytes_))); }
  void load(ByteReader& in);

 private:
  void append(Record record);
  void drop_repeats_if_due();

  bool distinct_;
  GrowingArray<char> bytes_;
  size_t distinct_bytes_ = 0;  // When repeats were last dropped.
};

}  // namespace swell::expr

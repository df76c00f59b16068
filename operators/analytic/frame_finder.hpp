// Finds the frame of each row of a partition in turn. Neither bound ever moves back, so the search
// costs the same for each row whatever the size of the frame.
#pragma once

#include "operators/analytic/ordered_rows.hpp"
#include "operators/analytic/partition.hpp"
#include "transport/core/bytes.hpp"

namespace swell {

// Some neighbouring rows of a partition.
struct Positions {
  int64_t begin = 0;
  int64_t end = 0;  // Past the last row, and not before `begin`.

  bool empty() const { return begin == end; }
  bool operator==(const Positions&) const = default;

  void save(ByteWriter& out) const { out.put(std::array{begin, end}); }
  static Positions load(ByteReader& in) { return {in.get<int64_t>(), in.get<int64_t>()}; }
};

class FrameFinder {
 public:
  // `rows` must outlive this.
  FrameFinder(const WindowCall& call, const OrderedRows& rows, const OrderedRows::Place& place)
      : bounds_(call.frame), limits_(place.limits), rows_(rows) {}

  bool slides() const { return bounds_[0].kind != FrameBound::Kind::unbounded; }

  // The frame of the partition's current row, given the frame of the row before.
  Positions after(Positions last, const Partition& partition) const {
    const int64_t begin = slides() ? find(0, last.begin, partition) : 0;
    return {begin, std::max(begin, find(1, std::max(begin, last.end), partition))};
  }

 private:
  // The first position from `from` on that is not before the start, or that is past the end.
  int64_t find(size_t end, int64_t from, const Partition& partition) const {
    const FrameBound& bound = bounds_[end];
    if (bound.kind == FrameBound::Kind::unbounded) return partition.size();
    if (bound.kind == FrameBound::Kind::rows) {
      const __int128_t place = __int128_t{partition.current()} + bound.offset + end;
      return std::clamp<int64_t>(saturated(place), 0, partition.size());
    }
    const uint32_t current = partition[partition.current()];
    for (; from < partition.size(); ++from) {
      const uint32_t row = partition[from];
      const std::strong_ordering order =
          bound.kind == FrameBound::Kind::peers ? rows_.compare(row, current)
          : bound.kind == FrameBound::Kind::time
              ? rows_.time_of(row) <=> shifted(rows_.time_of(current), Duration(bound.offset))
              : rows_.compare_to_limit(row, current, limits_[end]);
      if (end == 0 ? std::is_gteq(order) : std::is_gt(order)) break;
    }
    return from;
  }

  std::array<FrameBound, 2> bounds_;
  std::array<size_t, 2> limits_;
  const OrderedRows& rows_;
};

}  // namespace swell

// What the operators that go by event time share.
#pragma once

#include "data/arena.hpp"
#include "data/event_time.hpp"
#include "data/schema.hpp"
#include "engine/graph/operator.hpp"

namespace swell {

// Their second output, for rows that come too late. It has no times.
inline constexpr Port late_port = 1;

struct TimeRange {
  EventTime least;
  EventTime greatest;
};

TimeRange time_range(const Batch& batch);

// Either may have no rows.
struct Sifted {
  Batch timely;
  Batch late;
};

// Rows before `open_from` are late.
Sifted sift(const Batch& batch, EventTime open_from, Arena& arena);

}  // namespace swell

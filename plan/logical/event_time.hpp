// A source's `time`.
#pragma once

#include <optional>

#include "plan/settings/keys.hpp"
#include "source/time/event_time_spec.hpp"

namespace swell {

struct EventTimeOptions {
  std::optional<expr::Expression> from = {};  // Without it, a row's time is that of its arrival.
  bool is_column = false;                     // `from` was given as `column`.
  std::optional<Duration> unit = {};
  WatermarkOptions watermark = {};
};

ValueType event_time_type();

// `own` is what the source's kind says of its times, if anything. Throws UsageError, and
// QueryError for an expression.
EventTimeOptions read_event_time(const Setting& time, const std::optional<EventTimeOptions>& own,
                                 bool live);

// `zone` is the source's. A column of numbers that is used as the time becomes one of timestamps,
// in `schema` too. Throws QueryError.
EventTimeSpec bind_event_time(const EventTimeOptions& options,
                              const std::optional<std::string>& zone, Schema& schema);

// Throws QueryError, which blames the setting `key`, unless the stream has event times.
void require_times(const Schema& input, const std::string& key);
void require_times_for_ttl(const Schema& input);

}  // namespace swell

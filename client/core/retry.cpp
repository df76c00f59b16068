#include "client/core/retry.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "data/event_time.hpp"
#include "transport/core/log.hpp"

namespace swell {

void Retry::note_answer() {
  if (std::exchange(away_since_, never) != never && has_answered_)
    log_info("{}: {} is back", options_.label, options_.server);
  has_answered_ = true;
}

Duration Retry::note_failure(const std::string& why, Instant since) {
  using namespace std::chrono_literals;
  const bool is_new = away_since_ == never;
  if (is_new) away_since_ = since;
  const Duration limit = has_answered_ ? options_.limit : std::min<Duration>(options_.limit, 5s);
  const Duration left = away_since_ + limit - Clock::now();
  if (left <= 0s) {
    throw std::runtime_error(has_answered_
                                 ? fmt::format("gave up on {} after the {} of retry_for: {}",
                                               options_.server, spell_duration(limit), why)
                                 : fmt::format("cannot reach {}: {}", options_.server, why));
  }
  if (is_new && has_answered_)
    log_warning("{}: {}: {}; trying again for up to {}", options_.label, options_.server, why,
                spell_duration(limit));
  pause_ = is_new ? 50ms : std::min<Duration>(2 * pause_, 5s);
  return std::min(pause_, left);
}

void Retry::pause(Duration length) const {
  const Instant end = Clock::now() + length;
  while (!stop_.is_set() && Clock::now() < end) stop_.wait(-1, end);
  if (stop_.is_set()) throw RetryCancelled();
}

}  // namespace swell

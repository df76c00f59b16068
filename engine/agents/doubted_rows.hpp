// The errors of rows that may yet be deleted. Changes that take two ways through a query meet again
// at different times, so for a moment a table may hold a row that is in no answer. Such a row's
// error counts only if the row stays.
#pragma once

#include <deque>
#include <map>
#include <string>

#include "data/error.hpp"
#include "transport/core/instant.hpp"

namespace swell {

class DoubtedRows {
 public:
  static constexpr Duration patience = std::chrono::seconds(5);

  bool empty() const { return errors_.empty(); }

  // A row's delete has the error that its insert had.
  void add(const std::string& error, int64_t sign) {
    std::deque<Instant>& deadlines = errors_[error];
    if (sign > 0) deadlines.push_back(never);
    if (sign < 0 && !deadlines.empty()) deadlines.pop_front();
    if (deadlines.empty()) errors_.erase(error);
  }

  // Starts the clock for the rows that are new. Throws RowError for one whose time is up, which at
  // `never` is any.
  void judge(Instant now) {
    deadline_ = never;
    for (auto& [error, deadlines] : errors_) {
      if (deadlines.front() <= now) throw RowError(error);
      for (auto each = deadlines.rbegin(); each != deadlines.rend() && *each == never; ++each)
        *each = now + patience;
      deadline_ = std::min(deadline_, deadlines.front());
    }
  }

  // The earliest deadline, as of the last judge().
  Instant deadline() const { return empty() ? never : deadline_; }

 private:
  std::map<std::string, std::deque<Instant>> errors_;
  Instant deadline_ = never;
};

}  // namespace swell

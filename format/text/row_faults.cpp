#include "format/text/row_faults.hpp"

#include "data/error.hpp"
#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"
#include "transport/core/invariant.hpp"
#include "transport/core/log.hpp"

namespace swell {

void RowFaults::reject(uint32_t row, const std::string& why) {
  ensure(options_.may_reject, "a source is told beforehand that its rows may be rejected");
  if (!options_.skip_bad_rows) throw RowError(places_[row].place() + ": " + why);
  rejected_.emplace_back(row, why);
}

void RowFaults::collect_rejected() {
  for (; !rejected_.empty() && !skipped_.full(); rejected_.pop_front())
    skipped_.add(places_[rejected_.front().first], rejected_.front().second);
}

void RowFaults::report_cut_row() {
  const std::string_view part = trim(splits_.rows().remainder());
  if (part.empty() || cut_.get() > 0) return;
  cut_.add();
  log_warning("{}: {}: stopped in the middle of a row, which is left out: {}", options_.label(),
              splits_.rows().place(), quote(part));
}

BadRows::Row RowFaults::last_row(bool with_text) const {
  const RowReader& rows = splits_.rows();
  const SplitState* merged = rows.split();
  return {merged ? merged->name : splits_.name(), merged || splits_.input().is_collection(),
          rows.line(), with_text ? rows.text() : ""};
}

}  // namespace swell

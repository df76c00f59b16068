// Finds the time of each row in a column or an expression.
#pragma once

#include <map>

#include "data/event_time.hpp"
#include "expr/evaluate/evaluator.hpp"
#include "expr/parse/origin.hpp"
#include "expr/parse/syntax.hpp"
#include "source/time/event_time_spec.hpp"

namespace swell {

class TimeReader {
 public:
  TimeReader(const expr::BoundExpression& value, std::optional<Duration> unit)
      : value_(value), unit_(unit), evaluator_(value.compile()) {}

  // Sets each row's time, or min_time if it has none, at the row's own index.
  void read(const Batch& batch, EventTime* times);
  // Why a row of the last batch has no time.
  std::string fault_of(uint32_t row) const;

 private:
  void convert(const expr::Vector& values, Selection rows, EventTime* times);

  expr::BoundExpression value_;
  std::optional<Duration> unit_;
  expr::EvaluatorPtr evaluator_;
  expr::Workspace work_;
  std::map<uint32_t, std::string> faults_;  // Other than a null.
};

}  // namespace swell

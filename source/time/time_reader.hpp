// Finds the time of each row in a column or an expression.
#pragma once

#include <map>

#include "data/event_time.hpp"
#include "expr/evaluate/evaluator.hpp"
#include "expr/parse/origin.hpp"
#include "expr/parse/syntax.hpp"
#include "source/time/time_options.hpp"

namespace swell {

class TimeReader {
 public:
  // Both throw QueryError. A column of numbers becomes one of timestamps, in the schema too.
  explicit TimeReader(const TimeOptions& options);
  void bind(Schema& schema);

  std::optional<size_t> converted_column() const { return converted_; }

  // Sets each row's time, or min_time if it has none, at the row's own index.
  void read(const Batch& batch, EventTime* times);
  // For such a row of the last batch.
  std::string fault_of(uint32_t row) const;

 private:
  void convert(const expr::Vector& values, Selection rows, EventTime* times);

  expr::Origin origin_;
  expr::Syntax syntax_;
  bool is_column_;
  std::optional<Duration> unit_;
  expr::EvaluatorPtr node_;
  std::optional<size_t> converted_;
  expr::Workspace work_;
  std::map<uint32_t, std::string> faults_;  // Other than a null.
};

}  // namespace swell

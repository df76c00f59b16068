// Which quantiles a call asks for, and how they are found from the values' ranks.
#pragma once

#include <functional>
#include <vector>

#include "expr/functions/function.hpp"

namespace swell::expr {

class Quantiles {
 public:
  enum class Kind { discrete, continuous };

  // Takes the fractions out of the call's arguments. Without any, it is the median. Throws Fault.
  Quantiles(CallSite& site, Kind kind);

  // A list, if the fractions are one.
  DataType result_type() const { return is_list_ ? DataType::list_of(type_) : type_; }

  // `value_at(rank)` counts from 0. The result lasts until the next call.
  Datum of(size_t count, const std::function<Datum(size_t)>& value_at) const;

 private:
  Datum one(double fraction, size_t count, const std::function<Datum(size_t)>& value_at) const;

  DataType type_;
  Kind kind_;
  bool is_list_ = false;
  std::vector<double> fractions_;
};

// Adds the overloads for one fraction and for a list of them.
void takes_fractions(Function& function, DataType values, const Accumulate& accumulate);

}  // namespace swell::expr

// Whether a column of numbers has more digits than float64 gives back, and the decimal that would
// hold them all.
#pragma once

#include <algorithm>
#include <optional>

#include "data/decimal.hpp"
#include "data/reading.hpp"

namespace swell {

class DigitEvidence {
 public:
  // Observes a number that float64 is known to give back.
  void observe(size_t digits, size_t places) {
    whole_digits_ = std::max(whole_digits_, digits - places);
    places_ = std::max(places_, places);
  }

  // Observes any number.
  void observe(Text number) {
    std::optional<std::string> plain;
    for (const DecimalMark mark : {DecimalMark::point, DecimalMark::comma}) {
      if (!plain && !decimal_type_of(number)) plain = without_grouping(number, mark, false);
    }
    if (plain) number = *plain;
    const auto type = decimal_type_of(number);
    if (!type) return observe(max_precision + 1, 0);  // It has an exponent, or too many digits.
    observe(type->precision, type->scale);
    loses_digits_ =
        loses_digits_ || !survives_float(parse_decimal(number, *type)->unscaled, type->scale);
  }

  // Nothing if no decimal would do, or if float64 will and none `is_needed` for another reason.
  std::optional<DataType> decimal(bool is_needed) const {
    if ((!loses_digits_ && !is_needed) || whole_digits_ + places_ > max_precision)
      return std::nullopt;
    return DataType::decimal(max_precision, static_cast<int>(places_));
  }

 private:
  size_t whole_digits_ = 0;
  size_t places_ = 0;
  bool loses_digits_ = false;
};

}  // namespace swell

#include "python/engine/rows.hpp"

#include <nanobind/stl/string.h>

#include "data/decimal.hpp"

namespace swell::python {
namespace {

class Converter {
 public:
  nb::object operator()(const types::Value& value) const {
    return std::visit([this](const auto& held) { return convert(held); },
                      static_cast<const types::Value::variant&>(value));
  }

 private:
  static nb::object convert(const auto& plain) { return nb::cast(plain); }
  static nb::object convert(std::monostate /*null*/) { return nb::none(); }
  static nb::object convert(const types::Blob& blob) { return nb::bytes(blob.data(), blob.size()); }

  nb::object convert(types::Decimal number) const {
    std::string digits;
    append_decimal(digits, number.unscaled, number.scale);
    return decimal_(digits);
  }

  nb::object span(int64_t days, std::chrono::nanoseconds rest) const {
    return timedelta_(days, 0, std::chrono::floor<std::chrono::microseconds>(rest).count());
  }

  nb::object convert(Date date) const {
    return epoch_day_ + span(date.time_since_epoch().count(), {});
  }
  nb::object convert(Timestamp time) const { return epoch_ + span(0, time.time_since_epoch()); }
  nb::object convert(types::TimestampUs time) const {
    return epoch_ + timedelta_(0, 0, time.time_since_epoch().count());
  }
  nb::object convert(types::Time time) const {
    return (epoch_ + span(0, time.since_midnight)).attr("time")();
  }
  nb::object convert(types::Interval length) const {
    return span(int64_t{length.months} * 30 + length.days, length.rest);
  }

  nb::object convert(const types::List& items) const {
    nb::list list;
    for (const types::Value& item : items) list.append((*this)(item));
    return list;
  }

  nb::object convert(const types::Struct& members) const {
    nb::dict dict;
    for (const auto& [name, value] : members) dict[nb::cast(name)] = (*this)(value);
    return dict;
  }

  nb::object decimal_ = nb::module_::import_("decimal").attr("Decimal");
  nb::object timedelta_ = nb::module_::import_("datetime").attr("timedelta");
  nb::object epoch_ = nb::module_::import_("datetime").attr("datetime")(1970, 1, 1);
  nb::object epoch_day_ = epoch_.attr("date")();
};

}  // namespace

nb::list rows_of(const ResultBatch& batch) {
  const Converter converted;
  nb::list rows;
  for (types::List& row : batch.to_values()) rows.append(nb::tuple(converted(std::move(row))));
  return rows;
}

}  // namespace swell::python

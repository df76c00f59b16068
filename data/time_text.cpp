#include "data/time_text.hpp"

#include "data/error.hpp"
#include "data/spelling.hpp"
#include "data/suggestion.hpp"
#include "data/usual_times.hpp"
#include "data/zone.hpp"

namespace swell {
namespace {

constexpr int64_t seconds_per_day = ns_per_day / ns_per_second;
constexpr size_t iso_date_bytes = 10;

[[noreturn]] void refuse_format(const std::string& why) {
  throw QueryError("timestamp_format", why);
}

}  // namespace

TimeText::TimeText(const std::optional<std::string>& format,
                   const std::optional<std::string>& zone) {
  if (zone) zone_ = zone_named(*zone, "timezone");
  if (!format) return;
  if (format->find('%') == std::string::npos)
    refuse_format("found " + quote(*format) + ", expected strptime's, such as '%d/%m/%Y %H:%M'");
  for (size_t at = 0; at < format->size(); ++at) {
    format_ += (*format)[at];
    if ((*format)[at] != '%') continue;
    if (format->compare(at, 2, "%-") == 0) ++at;  // Zeros are optional anyway.
    const char letter = (*format)[++at];
    const auto is_among = [letter](std::string_view all) { return all.find(letter) != all.npos; };
    if (letter == 'Z')
      refuse_format("%Z is ambiguous; use %z, or write the letters out and set `timezone`");
    if (!is_among("%aAbBCdDeFhjmntuwyYcfHIklMprRsSTXxz"))
      refuse_format(quote(format->substr(at - 1, 2)) + " is not one of strptime's conversions");
    format_has_time_ |= is_among("cfHIklMprRsSTX");
    format_has_year_ |= is_among("cDFsxyY");
    // Without a width, cctz would take all of 20240310 for the year.
    format_ += letter == 'Y'   ? "E4Y"
               : letter == 'F' ? "E4Y-%m-%d"
               : letter == 'f' ? "E*f"
               : letter == 'z' ? "Ez"
                               : std::string(1, letter);
  }
}

std::optional<Moment> TimeText::by_format(std::string_view text, cctz::time_zone zone) const {
  cctz::time_point<cctz::seconds> second;
  cctz::detail::femtoseconds rest;
  if (!has_format() || text.find('\0') != text.npos ||
      !cctz::detail::parse(format_, std::string(text), zone, &second, &rest))
    return std::nullopt;
  const int64_t seconds = second.time_since_epoch().count();
  return Moment{floor_divide(seconds, seconds_per_day),
                floor_modulo(seconds, seconds_per_day) * ns_per_second + rest.count() / 1'000'000};
}

std::optional<Moment> TimeText::by_iso(std::string_view text) const {
  const auto time = parse_moment(text);
  if (!time || !zone_ || text.find_first_of("Zz+-", iso_date_bytes) != text.npos) return time;
  const int64_t local = time->epoch_seconds();
  const auto second = find_reading(*zone_, local).pre;
  return Moment::after(time->days,
                       time->ns + (second.time_since_epoch().count() - local) * ns_per_second);
}

std::optional<int64_t> TimeText::date(std::string_view text, DateOrder order) const {
  if (has_format() && order == DateOrder::unknown) {
    if (const auto moment = by_format(text, {})) {
      if (format_has_time_) return std::nullopt;
      return moment->days;
    }
  }
  if (const auto days = parse_date(text)) return days;
  const auto iso = usual_time_as_iso(text, order);
  return iso ? parse_date(*iso) : std::nullopt;
}

std::optional<Moment> TimeText::timestamp(std::string_view text, DateOrder order) const {
  if (has_format() && order == DateOrder::unknown) {
    if (const auto moment = by_format(text, zone_.value_or(cctz::time_zone()))) return moment;
  }
  if (const auto time = by_iso(text)) return time;
  const auto iso = usual_time_as_iso(text, order);
  return iso ? by_iso(*iso) : std::nullopt;
}

}  // namespace swell

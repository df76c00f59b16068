#include "data/time_text.hpp"

#include "data/error.hpp"
#include "data/spelling.hpp"
#include "data/suggestion.hpp"
#include "data/usual_times.hpp"
#include "data/zone.hpp"

namespace swell {
namespace {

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
  try {
    format_.emplace(*format, TimeFormat::Use::posix);
  } catch (const std::invalid_argument& error) {
    refuse_format(error.what());
  }
  const auto has_any = [this](Text conversions) {
    return std::ranges::any_of(conversions, [this](char letter) { return format_->has(letter); });
  };
  if (has_any("Z"))
    refuse_format("%Z is ambiguous; use %z, or write the letters out and set `timezone`");
  if (has_any("E")) refuse_format("'%E' is not one of the conversions of strptime");
  format_has_time_ = has_any("fHIMpsS");
  format_has_day_ = has_any("bBdejm");
  format_has_year_ = has_any("CsyY");
  format_is_a_count_ = *format == "%s";
}

std::optional<Moment> TimeText::in_leap_year(Text text) const {
  const auto read = format_ ? format_->parse(text, leap_year) : std::nullopt;
  return read ? std::optional(read->moment) : std::nullopt;
}

std::optional<TimeFormat::Reading> TimeText::by_format(Text text, TimeSequence* sequence) const {
  if (!format_lacks_year()) return format_->parse(text, format_has_year_ ? leap_year : 1970);
  const auto time = in_leap_year(text);
  if (!time) return std::nullopt;
  return format_->parse(text, sequence ? sequence->year_of(*time) : TimeSequence().year_of(*time));
}

Moment TimeText::in_zone(Moment reading, TimeSequence* sequence) const {
  return zone_ ? time_of_reading(*zone_, reading, sequence) : reading;
}

std::optional<Moment> TimeText::by_iso(Text text, TimeSequence* sequence) const {
  const auto time = parse_moment(text);
  if (!time || text.find_first_of("Zz+-", iso_date_bytes) != text.npos) return time;
  return in_zone(*time, sequence);
}

std::optional<int64_t> TimeText::date(Text text, DateOrder order, TimeSequence* sequence) const {
  if (format_ && order == DateOrder::unknown) {
    if (const auto read = by_format(text, sequence))
      return format_has_time_ ? std::nullopt : std::optional(read->moment.days);
  }
  if (const auto days = parse_date(text)) return days;
  const auto iso = usual_time_as_iso(text, order);
  return iso ? parse_date(*iso) : std::nullopt;
}

std::optional<Moment> TimeText::timestamp(Text text, DateOrder order,
                                          TimeSequence* sequence) const {
  if (format_ && order == DateOrder::unknown) {
    if (const auto read = by_format(text, sequence))
      return read->has_offset ? read->moment : in_zone(read->moment, sequence);
  }
  if (const auto time = by_iso(text, sequence)) return time;
  const auto iso = usual_time_as_iso(text, order);
  return iso ? by_iso(*iso, sequence) : std::nullopt;
}

std::optional<Moment> TimeText::printed(Text text, TimeSequence* sequence) const {
  static const std::vector<TimeFormat> formats = [] {
    std::vector<TimeFormat> all;
    for (const Text format :
         {"%Y%m%dT%H%M%S%E%Z", "%Y%m%dT%H%M%Z", "%F %T%E %Z", "%FT%T%E%Z", "%FT%R%Z",
          "%a %b %e %T%E %Z %Y %Z", "%a %b %e %r %Z %Y", "%a %e %b %T %Z %Y", "%a %b %e %Y %T %Z",
          "%a %e %b %Y %T %Z", "%a %e %b %Y %r %Z", "%a, %e %b %Y %T %Z"})
      all.emplace_back(format, TimeFormat::Use::posix);
    return all;
  }();
  // Go adds its monotonic clock, and Java and JavaScript the name of the zone.
  text = text.substr(0, std::min(text.find(" m="), text.find_first_of("[(")));
  for (const TimeFormat& format : formats) {
    const auto read = format.parse(text);
    if (!read) continue;
    if (read->has_offset) return read->moment;
    if (read->zone.empty()) return in_zone(read->moment, sequence);
    // IST is three zones, so an abbreviation counts only if it is that of the source's own.
    return zone_ ? time_of_reading(*zone_, read->moment, read->zone) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace swell

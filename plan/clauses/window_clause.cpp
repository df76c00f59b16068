#include "plan/clauses/window_clause.hpp"

#include "data/calendar.hpp"
#include "data/error.hpp"
#include "data/suggestion.hpp"
#include "operators/window/timeline.hpp"

namespace swell {
namespace {

// A duration, or whole weeks, months or years.
struct Length {
  enum class Unit { nanoseconds, weeks, months };

  int64_t count;  // Weeks are counted in nanoseconds.
  Unit unit = Unit::nanoseconds;

  bool in_months() const { return unit == Unit::months; }
};

Length read_length(const Setting& length) {
  struct CalendarUnit {
    Text suffix;
    Length one;
    int64_t in_100_years;
  };
  constexpr std::array<CalendarUnit, 3> units{{{"w", {7 * ns_per_day, Length::Unit::weeks}, 5217},
                                               {"mo", {1, Length::Unit::months}, 1200},
                                               {"y", {12, Length::Unit::months}, 100}}};
  const std::string whole = length.is_text() ? length.text() : "";
  const Text text = Text(whole).substr(whole.starts_with('-') ? 1 : 0);
  const int64_t sign = text.size() < whole.size() ? -1 : 1;
  if (const auto duration = parse_duration(text)) return {sign * duration->count()};
  for (const auto& [suffix, one, most] : units) {
    const auto count = text.ends_with(suffix)
                           ? parse_int64(text.substr(0, text.size() - suffix.size()))
                           : std::nullopt;
    if (count && is_digit(text[0]) && *count <= most) return {sign * *count * one.count, one.unit};
  }
  length.expected(
      R"(a duration such as "250ms", "5s", "1m", "2h" or "1d", or whole weeks, months or years such as "1w", "3mo" or "1y", up to 100 years)");
}

Json length_schema(const char* sign) {
  return {{"type", "string"},
          {"pattern", fmt::format("^{}([0-9.]+(ns|us|ms|s|m|h|d)|[0-9]+(w|mo|y))$", sign)},
          {"examples", {"10s", "1h", "1mo"}}};
}

void refuse_unless_positive(const Setting& length) {
  if (length.is_text() && length.text().starts_with('-'))
    length.refuse(R"(found a negative duration, expected one such as "10s")");
  if (read_length(length).count == 0)
    length.refuse(R"(found zero, expected a duration longer than that, such as "10s")");
}

void refuse_too_many(const Window& window) {
  if ((window.size - 1) / window.every < max_windows_over_a_row) return;
  throw QueryError("window.every",
                   "each row would be in more than the limit of 100,000 windows; lengthen "
                   "`every`, or shorten `size`");
}

Window read_time_window(const Setting& setting) {
  const Length size = read_length(setting["size"]);
  const Length every = setting["every"] ? read_length(setting["every"]) : size;
  const Length offset = setting["offset"] ? read_length(setting["offset"]) : Length{0};
  for (const auto& [key, clashes] : {std::pair("every", every.in_months() != size.in_months()),
                                     {"offset", offset.in_months() && !size.in_months()}}) {
    if (clashes)
      setting[key].refuse(
          "months differ in length, so give both this and `size` in months or years, or neither");
  }

  Window window{Window::Kind::time, size.count, every.count};
  window.in_months = size.in_months();
  int64_t origin = every.in_months()                   ? origin_month
                   : every.unit == Length::Unit::weeks ? origin_monday * ns_per_day
                                                       : 0;
  (offset.in_months() == size.in_months() ? origin : window.month_starts_at) += offset.count;
  window.origin = floor_modulo(origin, window.every);
  if (std::abs(window.month_starts_at) > 31 * ns_per_day)
    setting["offset"].refuse(R"(it is more than a month, so give it in months, such as "3mo")");

  if (const auto zone = setting["timezone"]) {
    window.timezone = zone.text();
    if (window.timezone.empty())
      zone.refuse("it is empty; expected a name such as 'America/New_York'");
    std::ignore = Timeline(window);
  }
  return window;
}

}  // namespace

ValueType window_type() {
  const ValueType length{refuse_unless_positive, [] { return length_schema(""); }};
  const ValueType gap{[](const Setting& given) {
                        refuse_unless_positive(given);
                        given.duration();
                      },
                      value::duration().schema};
  const ValueType rows = value::integer(1, uint64_t{1} << 53);
  const Key size{"size", length, "The length of each window", required};
  const Key offset{"offset",
                   {read_length, [] { return length_schema("-?"); }},
                   "How much later than usual they start"};
  const Key timezone{"timezone", value::text(), "Whose clock they go by"};
  return value::by_type({
      {"tumbling", "Back to back", {size, offset, timezone}},
      {"sliding",
       "One starts at each multiple of `every`",
       {size, {"every", length, "From the start of one to the next", required}, offset, timezone}},
      {"session",
       "Ends `gap` after its last row",
       {{"gap", gap, "The silence that ends a session", required}}},
      {"count",
       "So many rows of a group",
       {{"size", rows, "The rows in each window", required},
        {"every", rows, "The rows from the start of one to the next"}}},
  });
}

Window read_window(const Setting& setting) {
  if (!setting) return {};
  const std::string type = setting["type"].text();
  if (type == "session") return {Window::Kind::session, setting["gap"].duration().count()};
  const Window window = type != "count"
                            ? read_time_window(setting)
                            : Window{Window::Kind::count, setting["size"].signed_integer(),
                                     setting[setting["every"] ? "every" : "size"].signed_integer()};
  refuse_too_many(window);
  return window;
}

}  // namespace swell

#include "operators/window/window.hpp"

#include <numeric>

#include <fmt/format.h>

#include "data/calendar.hpp"
#include "data/event_time.hpp"

namespace swell {

TimeWait Window::wait() const {
  using namespace std::chrono_literals;
  if (kind != Kind::time) return {Duration(kind == Kind::session ? size : 0)};
  if (in_months)
    return {Duration(saturated(__int128_t{size} * 32 * ns_per_day)),
            Duration(std::gcd(month_starts_at, Duration(15min).count()))};
  const int64_t step = std::gcd(std::gcd(size, every), origin);
  if (timezone.empty()) return {Duration(size), Duration(step)};
  // Zones are whole quarters of an hour from UTC, and a change of the clocks lengthens a window.
  return {Duration(shifted(size, 3h)), Duration(std::gcd(step, Duration(15min).count()))};
}

std::string Window::meaning() const {
  if (kind == Kind::whole) return "no window";
  const auto spell = [this](int64_t length) {
    if (kind == Kind::count || in_months)
      return fmt::format("{} {}", length, in_months ? "months" : "rows");
    return spell_duration(Duration(length));
  };
  std::string text =
      (kind == Kind::session ? "sessions with a gap of " : "windows of ") + spell(size);
  if (kind != Kind::session && every != size) text += " every " + spell(every);
  if (origin != 0) text += " from " + spell(origin);
  if (month_starts_at != 0) text += " and " + spell_duration(Duration(month_starts_at));
  return timezone.empty() ? text : text + " in " + timezone;
}

}  // namespace swell

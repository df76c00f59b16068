#include "operators/window/window.hpp"

#include <fmt/format.h>

#include "data/event_time.hpp"

namespace swell {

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

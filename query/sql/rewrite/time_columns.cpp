#include "query/sql/rewrite/time_columns.hpp"

#include "data/spelling.hpp"

namespace swell::sql {

namespace {

// The sum of any two such offsets still fits.
constexpr int64_t max_offset = 130 * 365 * ns_per_day;
constexpr int64_t longest_month = 31 * ns_per_day;
constexpr int64_t longest_clock_change = ns_per_day;

bool has_fixed_size(const Window& window) { return !window.in_months && window.timezone.empty(); }

int64_t longest_size(const Window& window) {
  return window.size * (window.in_months ? longest_month : 1) +
         (window.timezone.empty() ? 0 : longest_clock_change);
}

std::optional<TimeOffset> widened(const std::optional<TimeOffset>& offset, __int128_t least,
                                  __int128_t most) {
  if (!offset || offset->least + least < -max_offset || offset->most + most > max_offset)
    return std::nullopt;
  return TimeOffset{saturated(offset->least + least), saturated(offset->most + most)};
}

// The most that the call takes off its last operand, if all that it does is round a time down.
std::optional<__int128_t> rounding_of(const Syntax& call) {
  if (call.kind == Syntax::Kind::cast) {
    const DataType type = std::get<DataType>(call.value);
    if (type == TypeId::date) return ns_per_day - 1;
    return type == TypeId::timestamp ? std::optional<__int128_t>(0) : std::nullopt;
  }
  if (call.kind != Syntax::Kind::call || call.operands.size() != 2) return std::nullopt;
  const Syntax& first = call.operands[0];
  std::optional<Interval> step;
  if (call.name == "date_trunc" && first.kind == Syntax::Kind::string)
    step = parse_interval("1 " + first.name);
  if (call.name == "time_bucket" && first.kind == Syntax::Kind::interval && first.operands.empty())
    step = std::get<Interval>(first.value);
  if (!step || step->length() <= 0) return std::nullopt;
  return step->length() + __int128_t{step->months} * ns_per_day - 1;
}

}  // namespace

std::optional<TimeOffset> TimeColumns::of(ColumnId id) const {
  const auto found = offsets_.find(id);
  return found == offsets_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<TimeOffset> TimeColumns::of(const Syntax& value) const {
  if (const auto id = id_of(value)) return of(*id);
  if (std::holds_alternative<HiddenColumn>(value.value)) return TimeOffset();
  if (const auto rounding = rounding_of(value))
    return widened(of(value.operands.back()), -*rounding, 0);
  if (value.kind != Syntax::Kind::arithmetic) return std::nullopt;
  std::optional<TimeOffset> time;
  __int128_t shift = 0;
  for (size_t i = 0; i < value.operands.size(); ++i) {
    const std::string sign = i == 0 ? "+" : value.names[i - 1];
    const auto length = fixed_length_of(value.operands[i]);
    if (length && (sign == "+" || sign == "-")) {
      shift += sign == "+" ? __int128_t{*length} : -__int128_t{*length};
      continue;
    }
    if (time || sign != "+") return std::nullopt;
    time = of(value.operands[i]);
    if (!time) return std::nullopt;
  }
  return widened(time, shift, shift);
}

void TimeColumns::set(ColumnId id, const std::optional<TimeOffset>& offset) {
  offsets_.erase(id);
  if (widened(offset, 0, 0)) offsets_.emplace(id, *offset);
}

void TimeColumns::keep_only(const Columns& columns) {
  std::erase_if(offsets_, [&](const auto& entry) { return !columns.contains(entry.first); });
}

TimeColumns TimeColumns::moved(int64_t least, int64_t most,
                               const std::optional<Window>& within) const {
  TimeColumns after;
  for (const auto& [id, offset] : offsets_) {
    const bool is_its_bound = within && offset.window == within;
    after.set(id, is_its_bound ? bound_around({}, *within, offset.is_end)
                               : widened(offset, -most, -least));
  }
  return least == 0 && most == 0 ? *this : after;
}

TimeColumns TimeColumns::at_end_of(const Window& window) const {
  TimeColumns after = moved(0, longest_size(window) - 1);
  for (const auto& [id, offset] : offsets_) {
    if (offset.window == window) after.set(id, bound_of_result(window, offset.is_end));
  }
  return after;
}

std::optional<ColumnId> TimeColumns::best_of(const KeyColumns& keys) const {
  const auto delay = [this](ColumnId key) {
    const TimeOffset& offset = offsets_.at(key);
    return std::pair(!offset.is_exact() && !offset.window, offset.most - offset.least);
  };
  std::optional<ColumnId> best;
  for (const ColumnId key : keys) {
    if (offsets_.contains(key) && (!best || delay(key) < delay(*best))) best = key;
  }
  return best;
}

TimeOffset bound_around(const TimeOffset& time, const Window& window, bool is_end) {
  const int64_t size = longest_size(window);
  TimeOffset bound{
      time.least + (is_end ? 1 : 1 - size), time.most + (is_end ? size : 0), {}, is_end};
  if (time.is_the_time() && window.size == window.every) bound.window = window;
  return bound;
}

std::optional<TimeOffset> bound_of_result(const Window& window, bool is_end) {
  if (window.kind == Window::Kind::session)
    return is_end ? std::optional(TimeOffset{1, 1}) : std::nullopt;
  TimeOffset bound = bound_around({}, window, is_end);
  if (is_end || has_fixed_size(window)) bound.most = bound.least;
  return bound;
}

}  // namespace swell::sql

#include "plan/logical/event_time.hpp"

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "plan/logical/expressions.hpp"

namespace swell {

namespace {

using namespace std::chrono_literals;

EventTimeOptions read_time_origin(const Setting& time) {
  const bool arrival = time["arrival"].is_true();
  if (int{arrival} + (time["column"] ? 1 : 0) + (time["expression"] ? 1 : 0) != 1)
    time.refuse(R"(expected exactly one of "column", "expression" and "arrival": true)");
  if (time["column"]) return {expr::column_named(time["column"].text(), "time.column"), true};
  if (time["expression"]) return {read_expression(time["expression"], "time.expression")};
  for (const char* key : {"unit", "ahead"}) {
    if (time[key]) time[key].refuse("a time of arrival is the clock's, so leave this out");
  }
  return {.watermark = {.delay = 0ns}};
}

}  // namespace

ValueType event_time_type() {
  using namespace value;
  return object({
      {"column", text(), "The column that holds each row's time"},
      {"expression", text(), "Computes each row's time"},
      {"arrival", boolean(), "Takes each row's time from the clock"},
      {"unit", choice({"s", "ms", "us", "ns"}), "What a number counts since 1970"},
      {"delay", duration(), "How far out of order rows may come"},
      {"idle", duration(1ms), "After this long with no input, the source holds no other back"},
      {"ahead", duration(), "A row further past the clock is a bad row"},
  });
}

EventTimeOptions read_event_time(const Setting& time, const std::optional<EventTimeOptions>& own,
                                 bool live) {
  const bool has_origin = time["column"] || time["expression"] || time["arrival"].is_true();
  EventTimeOptions options = own && !has_origin ? *own : read_time_origin(time);
  if (const auto unit = time["unit"]) {
    const std::string name = unit.text();
    options.unit = name == "s" ? 1s : name == "ms" ? 1ms : name == "us" ? 1us : 1ns;
  }
  WatermarkOptions& watermark = options.watermark;
  if (const auto delay = time["delay"]) watermark.delay = delay.duration();
  if (const auto idle = time["idle"]) watermark.idle = idle.duration();
  if (live) watermark.ahead = 1h;
  if (const auto ahead = time["ahead"]) watermark.ahead = ahead.duration();
  if (live && !watermark.delay) {
    time["delay"].refuse(
        R"(a live source must say how far out of order its rows may come, since windows wait that long; "0s" if they are in order)");
  }
  return options;
}

EventTimeSpec bind_event_time(const EventTimeOptions& options,
                              const std::optional<std::string>& zone, Schema& schema) {
  EventTimeSpec spec{{}, options.unit, {}, options.watermark, WallClock::of_system()};
  if (!options.from) return spec;
  spec.value = expr::BoundExpression::value(*options.from, expr::Scope(schema));
  const DataType type = spec.value->type();
  const expr::Origin& origin = options.from->origin;
  const std::string found =
      fmt::format("{} is {}", quote(options.from->syntax.text), name_of(type));
  if (origin.is_script() && !is_moment(type) && type != TypeId::null)
    origin.refuse(options.from->syntax.text, found,
                  "a WATERMARK needs a time, such as epoch_ms or strptime gives");
  if (is_number(type) && !options.unit)
    throw QueryError("time.unit",
                     found + R"(, so say what it counts since 1970: "s", "ms", "us" or "ns")");
  if (is_moment(type) && options.unit)
    throw QueryError("time.unit", found + " already, so leave this out");
  if (!is_number(type) && !is_moment(type) && type != TypeId::null) {
    throw QueryError(
        origin.key(),
        found +
            R"(, expected a time or a number; list its type in "columns", give the source a timestamp_format or the timezone that its abbreviations are of, or make a time of it in "expression")");
  }
  if (zone && is_moment(type)) spec.value = spec.value->in_zone(*zone);
  if (options.is_column && options.unit) spec.converted_column = spec.value->as_column();
  if (spec.converted_column) schema.fields[*spec.converted_column].type = TypeId::timestamp;
  return spec;
}

void require_times_for_ttl(const Schema& input) {
  if (input.is_timed()) return;
  throw QueryError(
      "",
      "runtime.state_ttl goes by event time, and the rows of this step have none; give "
      "each of their tables a WATERMARK, or the option time.arrival = true");
}

void require_times(const Schema& input, const std::string& key) {
  if (input.is_timed()) return;
  throw QueryError(
      key,
      R"(this needs rows that have a time, and its input has none; give each of its sources "time": {"column": ...} or "time": {"arrival": true}, and any aggregate on the way a `window`)");
}

}  // namespace swell

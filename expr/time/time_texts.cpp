// Times to and from text, by a format.
#include <algorithm>

#include "data/items.hpp"
#include "data/time_format.hpp"
#include "expr/functions/families.hpp"
#include "expr/time/moments.hpp"

namespace swell::expr {

namespace {

TimeFormat time_format(Text format, TimeFormat::Use use) try {
  return {format, use};
} catch (const std::invalid_argument& error) {
  throw Fault(error.what());
}

// The format may come first or second.
Operation time_writing(CallSite& site) {
  const size_t place = is_moment(site.types[0]) ? 0 : 1;
  const VectorFunction write = by_row(
      [format = time_format(site.required_text(1 - place, "the format"), TimeFormat::Use::writing),
       id = site.types[place].id](int64_t time) {
        std::string& out = blank_draft();
        format.append(out, moment_of(id, time));
        return NewText{out};
      });
  return {TypeId::string, [write, place](const Call& call) {
            return write({call.arguments.subspan(place, 1), call.rows, call.work});
          }};
}

Prepare time_reading(OnFailure on_failure) {
  return [on_failure](CallSite& site) {
    std::vector<TimeFormat> formats;
    const Text given = std::get<Text>(site.required(1, "the format"));
    if (!is_list(site.types[1])) formats.push_back(time_format(given, TimeFormat::Use::reading));
    for (ItemReader items(given); is_list(site.types[1]) && !items.at_end();) {
      const Datum format = items.next(TypeId::string);
      if (!is_null(format))
        formats.push_back(time_format(std::get<Text>(format), TimeFormat::Use::reading));
    }
    const bool needs_ns =
        std::ranges::any_of(formats, [](const TimeFormat& format) { return format.has('n'); });
    const TypeId result = needs_ns ? TypeId::timestamp : TypeId::timestamp_us;
    return Operation{result,
                     by_row([formats, result, on_failure](Text text) -> std::optional<int64_t> {
                       for (const TimeFormat& format : formats) {
                         const auto read = format.parse(text);
                         if (!read) continue;
                         return on_failure == OnFailure::null ? read->moment.as(result)
                                                              : value_of(read->moment, result);
                       }
                       if (on_failure == OnFailure::null) return std::nullopt;
                       throw Fault("a text that does not fit its format");
                     })};
  };
}

}  // namespace

void add_time_text_functions(FunctionRegistry& all) {
  using enum TypeId;
  Function& strftime = all.add("strftime(t, format)",
                               "A time as text, by a [format](expressions.md#formats-of-times)",
                               "strftime(DATE '2024-03-10', '%A %-d %B')", "Sunday 10 March");
  for (const TypeId id : moment_types)
    strftime.prepares({id, string}, time_writing).prepares({string, id}, time_writing);
  const DataType formats = DataType::list_of(string);
  all.add("strptime(s, format)", "Text as a time, by a format, or by the first of a list that fits",
          "strptime('10/Mar/2024:06:00:00 +0100', '%d/%b/%Y:%H:%M:%S %z')::timestamp",
          "2024-03-10 05:00:00")
      .prepares({string, string}, time_reading(OnFailure::fault))
      .prepares({string, formats}, time_reading(OnFailure::fault));
  all.add("try_strptime(s, format)", "The same, or null if no format fits",
          "try_strptime('soon', '%Y')", "NULL")
      .prepares({string, string}, time_reading(OnFailure::null))
      .prepares({string, formats}, time_reading(OnFailure::null));
}

}  // namespace swell::expr

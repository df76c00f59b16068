// The lines of syslog. The priority is optional, since files seldom have it.
//
//   <34>Oct 11 22:14:15 host su[12]: message
//   2024-03-10T05:00:00.123456+01:00 host su[12]: message
//   <34>1 2024-03-10T05:00:00Z host su 12 ID47 [data] message
#include <fmt/format.h>
#include <re2/re2.h>

#include "data/calendar.hpp"
#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"
#include "format/lines/line_grammar.hpp"
#include "format/lines/months.hpp"

namespace swell {
namespace {

class SyslogGrammar final : public LineGrammar {
 public:
  SyslogGrammar()
      : LineGrammar({{"time", TypeId::timestamp},
                     {"host", TypeId::string},
                     {"app", TypeId::string},
                     {"pid", TypeId::string},
                     {"message", TypeId::string},
                     {"facility", TypeId::int64},
                     {"severity", TypeId::int64},
                     {"message_id", TypeId::string},
                     {"data", TypeId::string}}) {}

  std::span<const Cell> parse(Text line) override {
    re2::StringPiece priority, time, host, app, pid, id, data, message;
    const re2::StringPiece text(line.data(), line.size());
    const bool is_new =
        RE2::FullMatch(text, rfc_5424_, &priority, &time, &host, &app, &pid, &id, &data, &message);
    if (!is_new && !RE2::FullMatch(text, older_, &priority, &time, &host, &app, &pid, &message))
      throw BadRow(quote(line) + " is not a line of syslog");
    const auto cell = [](re2::StringPiece piece) {
      const Text value(piece.data(), piece.size());
      return value.empty() || value == "-" ? Cell() : Cell{value, Cell::Kind::string};
    };
    Text words(message.data(), message.size());
    if (words.starts_with(byte_order_mark)) words.remove_prefix(byte_order_mark.size());
    cells = {with_year(cell(time)),
             cell(host),
             cell(app),
             cell(pid),
             {words, Cell::Kind::string},
             {},
             {},
             cell(id),
             cell(data)};
    if (const auto number = parse_int64({priority.data(), priority.size()})) {
      cells[5] = {facility_ = std::to_string(*number / 8), Cell::Kind::number};
      cells[6] = {severity_ = std::to_string(*number % 8), Cell::Kind::number};
    }
    return cells;
  }

 private:
  // The latest year that puts the day no later than tomorrow.
  Cell with_year(Cell time) {
    const int month = month_numbered(time.text.substr(0, 3));
    if (month == 0) return time;
    const int64_t day = parse_int64(trim(time.text.substr(4, 2))).value_or(0);
    const auto tomorrow = std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now()) +
                          std::chrono::days(1);
    int year = static_cast<int>(std::chrono::year_month_day(tomorrow).year());
    constexpr int years_between_leap_days = 8;
    for (int i = 0; i < years_between_leap_days; ++i, --year) {
      if (date_from(year, month, day).value_or(INT64_MAX) <= tomorrow.time_since_epoch().count())
        break;
    }
    time_ = fmt::format("{}-{:02}-{:02} {}", year, month, day, time.text.substr(7));
    return {time_, Cell::Kind::string};
  }

  const RE2 rfc_5424_{
      R"((?s)<(\d{1,3})>1 (\S+) (\S+) (\S+) (\S+) (\S+) (-|(?:\[(?:[^"\]]|"(?:[^"\\]|\\.)*")*\])+) ?(.*))"};
  const RE2 older_{
      R"((?s)(?:<(\d{1,3})>)?([A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d(?:\.\d+)?|\d{4}-\d\d-\d\dT\S+) (?:(\S*[^\s:]) )?(?:([^\s\[:]+)(?:\[([^\]]*)\])?: ?)?(.*))"};
  std::string time_;
  std::string facility_;
  std::string severity_;
};

}  // namespace

std::unique_ptr<LineGrammar> make_syslog_grammar() { return std::make_unique<SyslogGrammar>(); }

}  // namespace swell

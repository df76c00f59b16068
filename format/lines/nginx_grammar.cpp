// An access log. A regular expression would take several times as long.
//
//   ADDRESS - USER [10/Mar/2024:05:00:00 +0100] "GET /a HTTP/1.1" 200 512 "REFERER" "AGENT" ...
#include <charconv>

#include <fmt/format.h>

#include "data/calendar.hpp"
#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"
#include "format/lines/line_grammar.hpp"
#include "format/lines/months.hpp"

namespace swell {
namespace {

enum AccessColumn : uint8_t {
  remote_addr,
  remote_user,
  time_local,
  method,
  target,
  protocol,
  status,
  bytes_sent,
  referer,
  user_agent,
  forwarded_for,
  request_time,
  rest_of_line
};

class NginxGrammar final : public LineGrammar {
 public:
  NginxGrammar()
      : LineGrammar({{"remote_addr", TypeId::string},
                     {"remote_user", TypeId::string},
                     {"time", TypeId::timestamp},
                     {"method", TypeId::string},
                     {"path", TypeId::string},
                     {"protocol", TypeId::string},
                     {"status", TypeId::int64},
                     {"bytes", TypeId::int64},
                     {"referer", TypeId::string},
                     {"user_agent", TypeId::string},
                     {"forwarded_for", TypeId::string},
                     {"request_time", TypeId::float64},
                     {"rest", TypeId::string}}) {}

  std::span<const Cell> parse(Text line) override {
    line_ = rest_ = line;
    std::ranges::fill(cells, Cell());
    set(remote_addr, word());
    word();
    const size_t time_start = rest_.find(" [");
    constexpr size_t time_bytes = 26;
    if (time_start == rest_.npos ||
        rest_.substr(time_start + 2)
                .substr(std::min(time_bytes, rest_.size() - time_start - 2), 3) != "] \"")
      refuse();
    set(remote_user, rest_.substr(0, time_start));
    set_time(rest_.substr(time_start + 2, time_bytes));
    rest_.remove_prefix(time_start + 2 + time_bytes + 2);
    set_request(quoted(target));
    set_number(status, word());
    set_number(bytes_sent, word());
    if (cells[status].kind == Cell::Kind::null) refuse();
    for (const AccessColumn column : {referer, user_agent, forwarded_for}) {
      if (rest_.starts_with('"')) set(column, quoted(column));
    }
    if (!rest_.empty()) take_extras();
    return cells;
  }

 private:
  [[noreturn]] void refuse() const {
    throw BadRow(
        quote(line_) +
        R"( is not in nginx's format `combined`; for another, set "format": "lines" and a `pattern`)");
  }

  void set(AccessColumn column, Text text) {
    if (text != "-") cells[column] = {text, Cell::Kind::string};
  }
  void set_number(AccessColumn column, Text text) {
    if (text.empty() || (text != "-" && !is_digit(text[0]))) refuse();
    if (text != "-") cells[column] = {text, Cell::Kind::number};
  }

  // Each of these two also takes a space after it.
  Text word() {
    const Text taken = rest_.substr(0, find_any(rest_, 0, ' '));
    rest_.remove_prefix(std::min(taken.size() + 1, rest_.size()));
    return taken;
  }
  Text quoted(AccessColumn column) {
    bool has_escapes = false;
    size_t end = find_any(rest_, 1, {'"', '\\'});
    for (; end + 1 < rest_.size() && rest_[end] == '\\';
         end = find_any(rest_, end + 2, {'"', '\\'}))
      has_escapes = true;
    if (end >= rest_.size() || rest_[end] != '"') refuse();
    const Text taken = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + (rest_.substr(end + 1).starts_with(' ') ? 2 : 1));
    return has_escapes ? unescaped(taken, rooms_[column]) : taken;
  }

  // nginx writes \x22, and Apache \". Bytes that are no UTF-8 stay as they were written.
  static Text unescaped(Text text, std::string& room) {
    room.clear();
    for (size_t i = 0; i < text.size(); ++i) {
      uint8_t byte = 0;
      const Text escape = text.substr(i, 4);
      if (escape.size() == 4 && escape.starts_with("\\x") &&
          std::from_chars(escape.data() + 2, escape.data() + 4, byte, 16).ptr ==
              escape.data() + 4) {
        room += static_cast<char>(byte);
        i += 3;
      } else {
        room += escape.starts_with("\\\"") || escape.starts_with("\\\\") ? text[++i] : text[i];
      }
    }
    return is_utf8(room) ? room : text;
  }

  // A request that is no "METHOD PATH PROTOCOL" is all in the path.
  void set_request(Text request) {
    const size_t first = request.find(' ');
    const size_t last = request.rfind(' ');
    if (first == last || !request.substr(last + 1).starts_with("HTTP/"))
      return set(target, request);
    set(method, request.substr(0, first));
    set(target, request.substr(first + 1, last - first - 1));
    set(protocol, request.substr(last + 1));
  }

  // Most lines have the time of the line before.
  void set_time(Text local) {
    if (local != last_time_) {
      const std::string iso = fmt::format(
          "{}-{:02}-{}T{}{}:{}", local.substr(7, 4), month_numbered(local.substr(3, 3)),
          local.substr(0, 2), local.substr(12, 8), local.substr(21, 3), local.substr(24));
      const std::optional<Moment> moment = parse_moment(iso);
      if (!moment) refuse();
      append_moment(rooms_[time_local].erase(), *moment);
      last_time_ = local;
    }
    cells[time_local] = {rooms_[time_local], Cell::Kind::string};
  }

  // $request_time is the first word with a decimal point, or else has a name.
  void take_extras() {
    const Text extras = rest_;
    for (bool is_first = true; !rest_.empty(); is_first = false) {
      Text value = word();
      const bool is_named = value.starts_with("rt=") || value.starts_with("request_time=");
      if (is_named) value.remove_prefix(value.find('=') + 1);
      const bool has_milliseconds = value.size() > 4 && value[value.size() - 4] == '.';
      if (!(is_named || (is_first && has_milliseconds)) || !parse_float64(value)) continue;
      cells[request_time] = {value, Cell::Kind::number};
      if (!is_first) break;
      if (!rest_.empty()) set(rest_of_line, rest_);
      return;
    }
    set(rest_of_line, extras);
  }

  Text line_;
  Text rest_;
  std::string last_time_;
  std::array<std::string, rest_of_line> rooms_;
};

}  // namespace

std::unique_ptr<LineGrammar> make_nginx_grammar() { return std::make_unique<NginxGrammar>(); }

}  // namespace swell

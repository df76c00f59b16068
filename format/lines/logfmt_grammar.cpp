// level=info took=12 msg="two words" cached
#include <deque>
#include <map>

#include <fmt/format.h>

#include "data/limits.hpp"
#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"
#include "format/lines/line_grammar.hpp"

namespace swell {
namespace {

class LogfmtGrammar final : public LineGrammar {
 public:
  LogfmtGrammar() : LineGrammar({}) {}

  // No key becomes a column until its line is known to be good.
  std::span<const Cell> parse(Text line) override {
    pairs_.clear();
    rooms_.clear();
    bool has_value = false;
    for (Text rest = trim(line); !rest.empty(); rest = trim(rest)) {
      const Text key = rest.substr(0, find_any(rest, 0, {'=', ' ', '\t', '"'}));
      rest.remove_prefix(key.size());
      if (key.empty() || rest.starts_with('"')) refuse(line);
      has_value |= rest.starts_with('=');
      pairs_.emplace_back(
          key, rest.starts_with('=') ? take_value(rest, line) : Cell{"true", Cell::Kind::bare});
    }
    if (!has_value) refuse(line);
    std::ranges::fill(cells, Cell());
    for (const auto& [key, cell] : pairs_) {
      const size_t place = place_of(key);
      cells[place] = cell;
    }
    return cells;
  }

 private:
  [[noreturn]] static void refuse(Text line) {
    throw BadRow(quote(line) + " is not logfmt, which is key=value with spaces between");
  }

  Cell take_value(Text& rest, Text line) {
    rest.remove_prefix(1);
    const bool is_quoted = rest.starts_with('"');
    size_t end = is_quoted ? find_any(rest, 1, {'"', '\\'}) : find_any(rest, 0, {' ', '\t'});
    while (is_quoted && end + 1 < rest.size() && rest[end] == '\\')
      end = find_any(rest, end + 2, {'"', '\\'});
    if (is_quoted && (end >= rest.size() || rest[end] != '"')) refuse(line);
    if (is_quoted) ++end;
    const Text written = rest.substr(0, end);
    rest.remove_prefix(end);
    if (is_quoted) return {JsonView(written).as_text(rooms_.emplace_back()), Cell::Kind::quoted};
    return written.empty() ? Cell() : Cell{written, Cell::Kind::bare};
  }

  size_t place_of(Text key) {
    if (const auto known = places_.find(key); known != places_.end()) return known->second;
    if (known_fields.size() == max_columns)
      throw BadRow(fmt::format("the keys pass the limit of {} columns", max_columns));
    known_fields.push_back({std::string(key)});
    cells.emplace_back();
    return places_[std::string(key)] = cells.size() - 1;
  }

  std::map<std::string, size_t, std::less<>> places_;
  std::vector<std::pair<Text, Cell>> pairs_;
  std::deque<std::string> rooms_;
};

}  // namespace

std::unique_ptr<LineGrammar> make_logfmt_grammar() { return std::make_unique<LogfmtGrammar>(); }

}  // namespace swell

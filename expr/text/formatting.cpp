// printf and format. Both kinds of template become the format specifications of fmt.
#include <algorithm>
#include <locale>

#include <fmt/format.h>

#include "data/ascii.hpp"
#include "data/suggestion.hpp"
#include "data/value_text.hpp"
#include "expr/functions/families.hpp"

namespace swell::expr {

namespace {

struct Thousands : std::numpunct<char> {
  char do_thousands_sep() const override { return ','; }
  std::string do_grouping() const override { return "\3"; }
};

// Some text, and then perhaps one argument.
struct Piece {
  std::string text;
  std::optional<size_t> argument = {};
  std::string specification = {};  // In braces.
};

Text take_among(Text& text, Text characters) {
  const Text taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

Text take_count(Text& text) {
  const Text digits = take_among(text, "0123456789");
  if (digits.size() > 6) throw Fault("a width or precision of a million or more");
  return digits;
}

// `rest` follows the per cent sign.
std::string from_printf(Text& rest) {
  const Text flags = take_among(rest, "-+ #0,");
  const auto has = [flags](char flag) { return flags.find(flag) != Text::npos; };
  const Text width = take_count(rest);
  const std::string precision =
      take_among(rest, ".").empty() ? "" : ".0" + std::string(take_count(rest));
  take_among(rest, "hl");
  if (rest.empty() || !is_letter(rest[0]))
    throw Fault("a % with no conversion after it; write %% for a per cent sign");
  const char letter = rest[0] == 'i' || rest[0] == 'u' ? 'd' : rest[0];
  rest.remove_prefix(1);
  const bool zeros = has('0') && !has('-') && letter != 's';
  return fmt::format("{{:{}{}{}{}{}{}{}{}}}",
                     has('-') ? "<"
                     : zeros  ? ""
                              : ">",
                     has('+')   ? "+"
                     : has(' ') ? " "
                                : "",
                     has('#') ? "#" : "", zeros ? "0" : "", width,
                     precision.size() > 2 ? '.' + precision.substr(2) : precision,
                     has(',') ? "L" : "", letter);
}

// `rest` follows the opening brace and any argument's number.
std::string from_braces(Text& rest) {
  const size_t end = rest.find_first_of("{}");
  if (end == Text::npos || rest[end] != '}' || (end > 0 && rest[0] != ':'))
    throw Fault("a { that does not start {}, {0} or {:specification}; write {{ for a brace");
  std::string specification(rest.substr(0, end));
  rest.remove_prefix(end + 1);
  for (Text digits = specification; !digits.empty();) {
    if (take_count(digits).empty()) digits.remove_prefix(1);
  }
  // fmt has no comma for thousands, but takes them from a locale.
  if (const size_t comma = specification.rfind(',');
      comma != Text::npos && specification.find_first_of("<>^", comma) == Text::npos) {
    specification.erase(comma, 1);
    specification.insert(specification.size() - (is_letter(specification.back()) ? 1 : 0), "L");
  }
  return '{' + specification + '}';
}

class Template {
 public:
  explicit Template(bool is_printf) : is_printf_(is_printf) {}

  // Does nothing if the text is that of the call before.
  void read(Text text, size_t arguments) {
    if (!pieces_.empty() && text == text_) return;
    std::vector<Piece> pieces(1);
    size_t next = 0;
    for (Text rest = text; !rest.empty();) {
      const char c = rest[0];
      rest.remove_prefix(1);
      const bool is_mark = is_printf_ ? c == '%' : c == '{' || c == '}';
      if (!is_mark || rest.starts_with(c)) {
        pieces.back().text += c;
        rest.remove_prefix(is_mark ? 1 : 0);
        continue;
      }
      if (c == '}') throw Fault("a } with no { before it; write }} for a brace");
      const auto numbered = is_printf_ ? std::nullopt : parse_int64(take_count(rest));
      pieces.back().argument = numbered ? static_cast<size_t>(*numbered) : next++;
      pieces.back().specification = is_printf_ ? from_printf(rest) : from_braces(rest);
      if (pieces.back().argument >= arguments) throw Fault("a format that needs more arguments");
      pieces.emplace_back();
    }
    pieces_ = std::move(pieces);
    text_ = text;
  }

  void append(std::string& out, std::span<const Vector> arguments, size_t row) const {
    for (const Piece& piece : pieces_) {
      check_length((out += piece.text).size());
      if (piece.argument)
        append_argument(out, piece.specification, arguments[*piece.argument], row);
    }
  }

 private:
  static void append_argument(std::string& out, Text specification, const Vector& argument,
                              size_t row) try {
    static const std::locale with_commas(std::locale::classic(), new Thousands);
    const auto append = [&](auto value) {
      fmt::memory_buffer room;
      const auto values = fmt::make_format_args(value);
      specification.find('L') == Text::npos
          ? fmt::vformat_to(fmt::appender(room), specification, values)
          : fmt::vformat_to(fmt::appender(room), with_commas, specification, values);
      out.append(room.data(), room.size());
    };
    if (specification == "{}")
      return append_value(out, argument.type, argument.datum(row), Spelling::cast);
    if (argument.type == TypeId::int64) return append(argument.at<int64_t>(row));
    if (argument.type == TypeId::float64) return append(argument.at<double>(row));
    argument.type == TypeId::boolean ? append(argument.at<uint8_t>(row) != 0)
                                     : append(argument.at<Text>(row));
  } catch (const fmt::format_error& error) {
    throw Fault(
        fmt::format("a format that does not suit {} ({})", name_of(argument.type), error.what()));
  }

  bool is_printf_;
  std::string text_;
  std::vector<Piece> pieces_;
};

Prepare filling(bool is_printf) {
  return [is_printf](CallSite& site) {
    for (DataType& type : site.types) {
      if (type != TypeId::int64 && type != TypeId::boolean)
        type = is_number(type) ? TypeId::float64 : TypeId::string;
    }
    Template pattern(is_printf);
    if (const auto text = site.text(0)) pattern.read(*text, site.types.size() - 1);
    return Operation{TypeId::string, by_appending([pattern](const Call& call, size_t row,
                                                            std::string& out) mutable {
                       if (has_null(call, row)) return false;
                       pattern.read(call.arguments[0].at<Text>(row), call.arguments.size() - 1);
                       pattern.append(out, call.arguments.subspan(1), row);
                       return true;
                     })};
  };
}

}  // namespace

void add_formatting_functions(FunctionRegistry& all) {
  all.add("printf(format, x, …)", "Values in a format like C's",
          "printf('%05.1f%% of %,d', 7.26, 12000)", "007.3% of 12,000")
      .is(Function::variadic)
      .prepares({TypeId::string, any_type}, filling(true));
  all.add("format(format, x, …)", "Values in a format like Python's",
          "format('{} costs {:.2f}', 'tea', 2.5)", "tea costs 2.50")
      .is(Function::variadic)
      .prepares({TypeId::string, any_type}, filling(false));
}

}  // namespace swell::expr

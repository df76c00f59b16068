// The functions of strings.
#include <algorithm>
#include <utility>

#include "data/items.hpp"
#include "data/limits.hpp"
#include "expr/functions/families.hpp"

namespace swell::expr {
namespace {

// Takes any number of parts, so that a long run of || copies each byte once.
Vector concatenate(const Call& call) {
  const uint8_t* valid = joint_validity(call);
  Text* values = call.work.filled(call.rows, Text());
  for (size_t row = 0; row < call.rows; ++row) {
    if (valid && valid[row] == 0) continue;
    size_t bytes = 0;
    for (const Vector& part : call.arguments) bytes += part.at<Text>(row).size();
    check_length(bytes, row);
    call.work.charge(bytes);
    char* end = call.work.allocate<char>(bytes);
    values[row] = {end, bytes};
    for (const Vector& part : call.arguments) end = std::ranges::copy(part.at<Text>(row), end).out;
  }
  return {.values = values, .valid = valid};
}

template <void (*Append)(std::string&, Text)>
NewText recase(Text text) {
  std::string& out = blank_draft();
  Append(out, text);
  return {out};
}

enum Ends : uint8_t { start_only = 1, end_only = 2, both_ends = 3 };

template <Ends Which>
Text trim(Text text, auto unwanted) {
  while ((Which & start_only) && !text.empty() && unwanted(text.substr(0, prefix_bytes(text, 1))))
    text.remove_prefix(prefix_bytes(text, 1));
  while ((Which & end_only) && !text.empty() &&
         unwanted(text.substr(text.size() - suffix_bytes(text, 1))))
    text.remove_suffix(suffix_bytes(text, 1));
  return text;
}

template <Ends Which>
void add_trimming(Function& function) {
  function
      .takes({TypeId::string}, TypeId::string,
             by_row(+[](Text text) { return trim<Which>(text, is_blank); }))
      .takes(
          {TypeId::string, TypeId::string}, TypeId::string, by_row(+[](Text text, Text characters) {
            return trim<Which>(
                text, [&](Text character) { return search(characters, character) != Text::npos; });
          }));
}

// `start` counts from 1, or back from the end if negative. A negative `length` reaches backwards.
Text substring(Text text, int64_t start, int64_t length) {
  const __int128_t from =
      start < 0 ? start + static_cast<int64_t>(count_characters(text)) : start - 1;
  const auto within = [&](__int128_t place) {
    return static_cast<size_t>(std::clamp<__int128_t>(place, 0, text.size()));
  };
  const size_t first = within(std::min(from, from + length));
  const size_t end = within(std::max(from, from + length));
  text.remove_prefix(prefix_bytes(text, first));
  return text.substr(0, prefix_bytes(text, end - first));
}

Text substring_to_end(Text text, int64_t start) {
  return substring(text, std::max<int64_t>(start, -INT32_MAX), INT64_MAX);
}

NewText replace(Text text, Text old, Text replacement) {
  if (old.empty()) return {text};
  std::string& out = blank_draft();
  for (size_t at = search(text, old); at != Text::npos; at = search(text, old)) {
    check_length(out.size());
    out.append(text.substr(0, at)).append(replacement);
    text.remove_prefix(at + old.size());
  }
  return {out.append(text)};
}

Text split_part(Text text, Text separator, int64_t index) {
  if (separator.empty()) return substring(text, index, 1);
  if (index < 0) {
    index += 2;
    for (size_t at = search(text, separator); at != Text::npos;
         at = search(text, separator, at + separator.size())) {
      ++index;
    }
  }
  if (index < 1) return {};
  for (; index > 1; --index) {
    const size_t at = search(text, separator);
    if (at == Text::npos) return {};
    text.remove_prefix(at + separator.size());
  }
  return text.substr(0, search(text, separator));
}

size_t size_of(int64_t count) {
  return count < 0 ? -static_cast<size_t>(count) : static_cast<size_t>(count);
}

Text left(Text text, int64_t count) {
  return text.substr(0, count >= 0 ? prefix_bytes(text, size_of(count))
                                   : text.size() - suffix_bytes(text, size_of(count)));
}

Text right(Text text, int64_t count) {
  return text.substr(count >= 0 ? text.size() - suffix_bytes(text, size_of(count))
                                : prefix_bytes(text, size_of(count)));
}

// As for a list: from 1, or back from the end if negative.
Text characters_between(Text text, int64_t first, int64_t last) {
  const auto from_start = [&](int64_t place) {
    return place < 0 ? place + 1 + static_cast<int64_t>(count_characters(text)) : place;
  };
  const Text head = left(text, std::max<int64_t>(from_start(last), 0));
  return head.substr(prefix_bytes(head, size_of(std::max<int64_t>(from_start(first), 1) - 1)));
}

template <bool AtStart>
NewText pad(Text text, int64_t length, Text fill) {
  const auto wanted = static_cast<size_t>(std::max<int64_t>(length, 0));
  const size_t present = count_characters(text);
  if (present >= wanted) return {text.substr(0, prefix_bytes(text, wanted))};
  if (fill.empty()) throw Fault("nothing to pad with");
  check_length(wanted);
  std::string& out = blank_draft().append(AtStart ? Text() : text);
  const size_t period = count_characters(fill);
  for (size_t copies = (wanted - present) / period; copies > 0; --copies) out += fill;
  out += fill.substr(0, prefix_bytes(fill, (wanted - present) % period));
  return {out.append(AtStart ? text : Text())};
}

NewText repeat(Text text, int64_t count) {
  std::string& out = blank_draft();
  if (text.empty() || count <= 0) return {out};
  check_length(text.size() * std::min(size_of(count), max_row_bytes + 1));
  for (; count > 0; --count) out += text;
  return {out};
}

int64_t position(Text text, Text part) {
  const size_t at = search(text, part);
  return at == Text::npos ? 0 : static_cast<int64_t>(count_characters(text.substr(0, at))) + 1;
}

// A null separator divides nothing, and an empty one divides all characters.
bool split(const Call& call, size_t row, std::string& out) {
  if (!call.arguments[0].has_value(row)) return false;
  Text text = call.arguments[0].at<Text>(row);
  if (!call.arguments[1].has_value(row)) return append_text_item(out, text), true;
  const Text separator = call.arguments[1].at<Text>(row);
  while (!separator.empty() || !text.empty()) {
    const size_t end = separator.empty() ? prefix_bytes(text, 1) : search(text, separator);
    append_text_item(out, text.substr(0, end));
    if (end == Text::npos) break;
    text.remove_prefix(end + separator.size());
  }
  return true;
}

// Skips the parts that are null. A separator is the first argument.
Prepare joining_parts(bool has_separator) {
  return [has_separator](CallSite& site) {
    std::ranges::fill(site.types, TypeId::string);
    return Operation{
        TypeId::string,
        by_appending([has_separator](const Call& call, size_t row, std::string& out) {
          if (has_separator && !call.arguments[0].has_value(row)) return false;
          const Text separator = has_separator ? call.arguments[0].at<Text>(row) : Text();
          Text before;
          for (const Vector& part : call.arguments.subspan(has_separator ? 1 : 0)) {
            if (part.has_value(row))
              check_length(
                  out.append(std::exchange(before, separator)).append(part.at<Text>(row)).size());
          }
          return true;
        })};
  };
}

}  // namespace

void add_text_functions(FunctionRegistry& all) {
  using enum TypeId;
  all["||"]
      .is(Function::variadic)
      .takes({string}, string, concatenate)
      .takes({blob}, blob, concatenate);
  all.add("concat(x, …)", "Any values as one text, without the nulls", "concat('a', NULL, 1)", "a1")
      .is(Function::variadic | Function::sees_nulls)
      .prepares({any_type, any_type}, joining_parts(false));
  all.add("concat_ws(separator, x, …)", "The same, with a separator between them",
          "concat_ws(', ', 'a', NULL, 1)", "a, 1")
      .is(Function::variadic | Function::sees_nulls)
      .prepares({string, any_type, any_type}, joining_parts(true));
  all.add("length len char_length(x)",
          "The number of Unicode code points, or of items in a list or a JSON array",
          "length('héllo')", "5")
      .takes({string}, int64,
             by_row([](Text text) { return static_cast<int64_t>(count_characters(text)); }));
  all.add("lower(s)", "In lower case", "lower('ÉTÉ')", "été")
      .takes({string}, string, by_row(recase<append_lower>));
  all.add("upper(s)", "In upper case", "upper('été')", "ÉTÉ")
      .takes({string}, string, by_row(recase<append_upper>));
  all.add("reverse(s)", "Backwards. Accents stay on their letters.", "reverse('héllo')", "olléh")
      .takes({string}, string, by_row(recase<append_reversed>));
  add_trimming<both_ends>(all.add("trim(s[, characters])",
                                  "Without spaces, or those characters, at either end",
                                  "trim('--a-b--', '-')", "a-b"));
  add_trimming<start_only>(
      all.add("ltrim(s[, characters])", "The same at the start", "ltrim('007', '0')", "7"));
  add_trimming<end_only>(
      all.add("rtrim(s[, characters])", "The same at the end", "rtrim('/a/', '/')", "/a"));
  all.add("left(s, n)", "The first `n` characters, or if `n` is negative all but the last",
          "left('héllo', 2)", "hé")
      .takes({string, int64}, string, by_row(left));
  all.add("right(s, n)", "The last `n` characters, or if `n` is negative all but the first",
          "right('héllo', -1)", "éllo")
      .takes({string, int64}, string, by_row(right));
  all.add("substr substring(s, start[, length])",
          "A part of `s`. `start` counts from 1, or from the end if negative. Also `s[n]` and "
          "`s[first:last]`.",
          "substr('héllo', 2, 3)", "éll")
      .takes({string, int64}, string, by_row(substring_to_end))
      .takes({string, int64, int64}, string, by_row(substring));
  all["[]"]
      .takes({string, int64}, string, by_row(+[](Text text, int64_t place) {
               return characters_between(text, place, place);
             }))
      .takes({string, int64, int64}, string, by_row(characters_between));
  all.add("lpad(s, length, fill)", "Filled at the start, or cut, to that length",
          "lpad('7', 3, '0')", "007")
      .takes({string, int64, string}, string, by_row(pad<true>));
  all.add("rpad(s, length, fill)", "Filled at the end, or cut, to that length",
          "rpad('a', 4, '.-')", "a.-.")
      .takes({string, int64, string}, string, by_row(pad<false>));
  all.add("repeat(s, n)", "`n` copies", "repeat('ab', 2)", "abab")
      .takes({string, int64}, string, by_row(repeat));
  all.add("replace(s, old, new)", "With every `old` replaced", "replace('a-b-c', '-', '+')",
          "a+b+c")
      .takes({string, string, string}, string, by_row(replace));
  all.add("strpos instr(s, part)", "Where `part` first starts, from 1; or 0",
          "strpos('héllo', 'l')", "3")
      .takes({string, string}, int64, by_row(position));
  all.add("contains(s, part)", "Whether `s` holds `part`, or a list holds an item",
          "contains('héllo', 'll')", "true")
      .takes({string, string}, boolean,
             by_row([](Text text, Text part) { return search(text, part) != Text::npos; }));
  all.add("starts_with prefix(s, part)", "Whether `s` starts with `part`",
          "starts_with('/api/a', '/api')", "true")
      .takes({string, string}, boolean,
             by_row([](Text text, Text start) { return text.starts_with(start); }));
  all.add("ends_with suffix(s, part)", "Whether `s` ends with `part`", "ends_with('a.png', '.jpg')",
          "false")
      .takes({string, string}, boolean,
             by_row([](Text text, Text end) { return text.ends_with(end); }));
  all.add("split_part(s, separator, n)",
          "One of the parts, from 1, or from the end if negative; `''` if there is none",
          "split_part('a,b,c', ',', -1)", "c")
      .takes({string, string, int64}, string, by_row(split_part));
  all.add("string_split str_split split string_to_array(s, separator)", "A list of all the parts",
          "string_split('a,b', ',')", "[a, b]")
      .is(Function::sees_nulls)
      .takes({string, string}, DataType::list_of(string), by_appending(split));
}

}  // namespace swell::expr

#include "data/items.hpp"

#include <algorithm>
#include <array>

#include "data/decimal.hpp"
#include "data/json_view.hpp"
#include "data/match.hpp"
#include "data/reading.hpp"
#include "transport/core/bytes.hpp"

namespace swell {

namespace {

constexpr char escape_byte = 1;

template <class... Words>
void put_words(std::string& out, Words... words) {
  std::array<char, 1 + sizeof(uint64_t) * sizeof...(words)> bytes{value_tag};
  const std::array swapped{__builtin_bswap64(words)...};
  std::memcpy(bytes.data() + 1, swapped.data(), sizeof swapped);
  out.append(bytes.data(), bytes.size());
}

uint64_t high_word(__int128_t number) { return static_cast<uint64_t>(number >> 64) ^ top_bit; }

Text unescape(Text text, std::string& unescaped) {
  if (text.find(escape_byte) == Text::npos) return text;
  unescaped.clear();
  for (size_t i = 0; i < text.size(); ++i) {
    const bool is_escape = text[i] == escape_byte && i + 1 < text.size();
    unescaped += is_escape ? static_cast<char>(text[++i] - 1) : text[i];
  }
  return unescaped;
}

// Null, booleans, numbers, strings, and then arrays and objects by their text.
void append_json_key(std::string& out, JsonView json) {
  out += value_tag;
  out += static_cast<char>(json.kind());
  if (json.kind() != JsonView::Kind::number) {
    thread_local std::string unescaped;
    return append_text_item(out, json.as_text(unescaped));
  }
  append_item(out, {}, read_float64(json.text(), Strictness::cast).value_or(0));
  // For the integers that round to one float.
  const auto whole = parse_decimal(json.text(), DataType::decimal(max_precision, 0));
  append_item(out, {}, Int128(whole ? whole->unscaled : 0));
}

}  // namespace

void append_text_item(std::string& out, Text text) {
  out += value_tag;
  const auto needs_escape = [](char c) { return static_cast<uint8_t>(c) <= escape_byte; };
  while (true) {
    const auto plain = static_cast<size_t>(std::ranges::find_if(text, needs_escape) - text.begin());
    out += text.substr(0, plain);
    if (plain == text.size()) break;
    (out += escape_byte) += static_cast<char>(text[plain] + 1);
    text.remove_prefix(plain + 1);
  }
  out += end_tag;
}

void append_item(std::string& out, DataType type, const Datum& value) {
  match(
      value, [&](std::monostate) { out += null_tag; },
      [&](uint8_t truth) { (out += value_tag) += static_cast<char>(truth != 0); },
      [&](int64_t number) { out.append(word_item(number).data(), 1 + sizeof number); },
      [&](double number) {
        const auto bits = std::bit_cast<uint64_t>(number + 0.0);
        put_words(out, bits >= top_bit ? ~bits : bits ^ top_bit);
      },
      [&](Int128 number) { put_words(out, high_word(number), static_cast<uint64_t>(number)); },
      [&](Interval span) {
        put_words(out, high_word(span.length()), static_cast<uint64_t>(span.length()),
                  std::bit_cast<uint64_t>(std::array{span.days, span.months}));
      },
      [&](Text text) {
        if (!is_nested(type)) return append_text_item(out, text);
        (out += value_tag) += text;
        if (is_list(type)) out += end_tag;
      });
}

void append_key(std::string& out, DataType type, const Datum& value, SortOrder order) {
  if (is_null(value)) return out.push_back(order.nulls_first ? end_tag : null_tag);
  const size_t start = out.size();
  if (type == TypeId::json) {
    append_json_key(out, JsonView(std::get<Text>(value)));
  } else {
    const auto* span = std::get_if<Interval>(&value);
    append_item(out, type, span ? Int128(span->length()) : value);
  }
  for (size_t i = start + 1; order.descending && i < out.size(); ++i)
    out[i] = static_cast<char>(~out[i]);
}

void ItemReader::refuse_short() { throw Malformed("a list or struct that is cut short"); }

size_t ItemReader::nested_bytes(Text items, DataType type) {
  ItemReader inner(items.substr(1));
  if (is_list(type)) {
    while (!inner.rest_.starts_with(end_tag)) inner.skip(type.item());
    inner.take(1);
  } else {
    for (const Member& member : type.members()) inner.skip(member.type);
  }
  return items.size() - inner.rest_.size();
}

Datum ItemReader::decode_other(Text item, DataType type, std::string& unescaped) {
  const auto wide_of = [](Text bytes) {
    return static_cast<__int128_t>(__uint128_t{word_of(bytes, 0) ^ top_bit} << 64 |
                                   word_of(bytes, 1));
  };
  switch (type.layout()) {
    case Layout::none:
    case Layout::int64:
      return {};
    case Layout::byte:
      return uint8_t{item[1] != 0};
    case Layout::float64: {
      const uint64_t word = word_of(item, 0);
      return std::bit_cast<double>(word >= top_bit ? word ^ top_bit : ~word);
    }
    case Layout::int128:
      return Int128(wide_of(item));
    case Layout::interval: {
      const auto [days, months] = std::bit_cast<std::array<int32_t, 2>>(word_of(item, 2));
      const auto rest = static_cast<__uint128_t>(wide_of(item)) -
                        static_cast<__uint128_t>(Interval{months, days, 0}.length());
      return Interval{months, days, static_cast<int64_t>(rest)};
    }
    case Layout::text:
      break;
  }
  if (is_struct(type)) return item.substr(1);
  const Text inner = item.substr(1, item.size() - 2);
  return is_list(type) ? inner : unescape(inner, unescaped);
}

}  // namespace swell

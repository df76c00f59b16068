#include "format/cell/batch_builder.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "format/bytes/input_error.hpp"
#include "format/cell/short_number.hpp"
#include "format/cell/short_timestamp.hpp"

namespace swell {
namespace {

// Small enough to stay in a core's cache from one stage to the next.
constexpr size_t batch_bytes = size_t{256} << 10;

}  // namespace

BatchBuilder::BatchBuilder(std::span<const Field> fields, const ReadOptions& options)
    : row_bytes_(std::max<size_t>(fields.size(), 1) * sizeof(int64_t)),
      max_rows_(std::min(options.batch_rows, static_cast<uint32_t>(batch_bytes / row_bytes_ + 1))) {
  const Schema listed{options.columns};
  for (const Field& field : fields) {
    const bool is_listed = listed.find(field.name).has_value();
    const bool is_event_time = options.is_time_column(field.name);
    Draft draft{field, is_listed || is_event_time ? Strictness::convert : Strictness::exact,
                is_event_time && !is_listed, is_event_time};
    draft.present.resize(max_rows_);
    if (WideCellReader::reads(field))
      draft.wide = std::make_unique<WideCellReader>(options.label(), field, draft.strictness);
    if (is_text(field.type) || draft.wide) {
      draft.offsets.resize(max_rows_ + 1);
    } else {
      draft.values.resize(max_rows_);
    }
    draft.shortcut = shortcut_for(draft);
    drafts_.push_back(std::move(draft));
  }
}

bool BatchBuilder::full() const { return rows_ >= max_rows_ || bytes_ >= batch_bytes; }

void BatchBuilder::set_notations(std::span<const Notation> notations) {
  for (size_t i = 0; i < notations.size(); ++i) {
    Draft& draft = drafts_[i];
    draft.notation = notations[i];
    // The order of another column's times, such as the ends of trips, says nothing of the hour.
    draft.sequence = TimeSequence(notations[i].years, draft.is_in_order);
    draft.notation.sequence = &draft.sequence;
    draft.shortcut = shortcut_for(draft);
  }
}

std::string BatchBuilder::save_sequences() const {
  ByteWriter out;
  for (const Draft& draft : drafts_) {
    if (!is_moment(draft.field.type) || !draft.notation.sequence) continue;
    out.put_text(draft.field.name);
    draft.sequence.save(out);
  }
  return out.text();
}

void BatchBuilder::load_sequences(const std::string& saved) {
  for (ByteReader in(saved); in.remaining() > 0;) {
    const std::string name = in.get_text();
    const auto draft =
        std::ranges::find(drafts_, name, [](const Draft& each) { return each.field.name; });
    TimeSequence unused;
    (draft == drafts_.end() ? unused : draft->sequence).load(in);
  }
}

BatchBuilder::Shortcut BatchBuilder::shortcut_for(const Draft& draft) {
  const DataType type = draft.field.type;
  const Conventions& conventions = *draft.notation.conventions;
  if (draft.wide) return Shortcut::wide;
  if (conventions.nulls) return Shortcut::none;
  if (type == TypeId::string) return Shortcut::text;
  if (is_number(type)) return Shortcut::number;
  if (type == TypeId::boolean) return Shortcut::boolean;
  return type == TypeId::timestamp && conventions.times.is_plain() ? Shortcut::timestamp
                                                                   : Shortcut::none;
}

// False if take() must look at the cell.
[[gnu::always_inline]] inline bool BatchBuilder::take_quickly(const Cell& cell, Draft& draft,
                                                              int64_t& value) {
  const bool is_untyped = cell.is_untyped();
  if (draft.shortcut == Shortcut::text) return is_untyped || cell.kind == Cell::Kind::string;
  if (draft.shortcut == Shortcut::number) {
    const char mark = is_untyped && draft.notation.decimal == DecimalMark::comma ? ',' : '.';
    ShortNumber number;
    return (is_untyped || cell.kind == Cell::Kind::number) && number.read(cell.text, mark) &&
           number.as(draft.field.type, value);
  }
  if (draft.shortcut == Shortcut::timestamp && (is_untyped || cell.kind == Cell::Kind::string))
    return draft.timestamps.read(cell.text, value);
  if (draft.shortcut == Shortcut::boolean && (is_untyped || cell.kind == Cell::Kind::boolean)) {
    value = cell.text == std::string_view("true");
    return value != 0 || cell.text == std::string_view("false");
  }
  return false;
}

// False for a null.
bool BatchBuilder::take(const Cell& cell, const Draft& draft, int64_t& value) {
  const DataType type = draft.field.type;
  const Notation& notation = draft.notation;
  value = 0;
  if (cell.kind == Cell::Kind::null || is_listed_null(cell, *notation.conventions)) return false;
  if (type == TypeId::marker) return value = 1, true;
  if (decode(cell, type, draft.strictness, value, notation)) return true;
  if (spells_null(cell, *notation.conventions)) return false;
  refuse(cell, draft);
}

void BatchBuilder::refuse(const Cell& cell, const Draft& draft) {
  // No other type would help the column that gives the rows their times.
  if (draft.is_event_time && is_decimal(draft.field.type))
    throw BadRow(
        fmt::format("column {}: {} is no time", quote(draft.field.name), quote(cell.text)));
  if (draft.is_event_time && is_moment(draft.field.type)) {
    throw BadRow(
        fmt::format(R"(column {}: {} is no time, unless "timestamp_format" says how it is written)",
                    quote(draft.field.name), quote(cell.text)));
  }
  throw BadRow(draft.wide ? draft.wide->describe_misfit(cell, draft.notation)
                          : describe_misfit(cell, draft.field, draft.notation));
}

void BatchBuilder::add(std::span<const Cell> cells) {
  const uint32_t row = rows_;
  size_t bytes = row_bytes_;
  Draft* next = drafts_.data();
  for (const Cell& cell : cells) {
    Draft& draft = *next++;
    if (draft.shortcut == Shortcut::wide) [[unlikely]] {
      bytes += add_wide(cell, draft);
      continue;
    }
    int64_t value = 0;
    const bool present = take_quickly(cell, draft, value) || take(cell, draft, value);
    const bool holds_text = !draft.offsets.empty();
    if (holds_text) bytes += cell.text.size();
    if (draft.field.pruned) continue;
    if (holds_text) {
      put_text(draft, present ? cell.text : "");
    } else {
      draft.values[row] = value;
    }
    draft.present[row] = present;
  }
  bytes_ += bytes;
  ++rows_;
}

// Gives the value's length.
size_t BatchBuilder::add_wide(const Cell& cell, Draft& draft) const {
  const Conventions& conventions = *draft.notation.conventions;
  std::optional<Text> value;
  if (cell.kind != Cell::Kind::null && !is_listed_null(cell, conventions)) {
    value = draft.wide->read(cell, draft.notation);
    if (!value && !spells_null(cell, conventions)) refuse(cell, draft);
  }
  if (value && value->size() > max_row_bytes)
    throw BadRow(fmt::format("column {}: as {}, it is past the limit of {} MiB",
                             quote(draft.field.name), name_of(draft.field.type),
                             max_row_bytes >> 20));
  constexpr static std::array<char, sizeof(Int128)> zeros{};
  const Text bytes = value.value_or(Text(zeros.data(), width_of(draft.field.type.layout())));
  if (!draft.field.pruned) put_text(draft, bytes);
  draft.present[rows_] = value.has_value();
  return bytes.size();
}

inline void BatchBuilder::put_text(Draft& draft, std::string_view text) const {
  const size_t begin = draft.offsets[rows_];
  const size_t end = begin + text.size();
  if (end > draft.text.size()) draft.text.resize(end + end / 8);
  std::memcpy(draft.text.data() + begin, text.data(), text.size());
  draft.offsets[rows_ + 1] = static_cast<uint32_t>(end);
}

Batch BatchBuilder::finish() {
  const auto columns = arena_.allocate<Column>(drafts_.size());
  for (size_t i = 0; i < drafts_.size(); ++i) columns[i] = finish(drafts_[i]);
  bytes_ = 0;
  return arena_.seal(columns, Selection::all(std::exchange(rows_, 0)));
}

Column BatchBuilder::finish(Draft& draft) {
  const DataType type = draft.field.type;
  if (type == TypeId::null || draft.field.pruned) return {};
  const uint8_t* validity = pack_validity(draft);
  if (type.layout() == Layout::byte)
    return {type.layout(), store<uint8_t>(draft.values, rows_), validity};
  if (draft.offsets.empty()) return {type.layout(), store<int64_t>(draft.values, rows_), validity};

  const size_t length = draft.offsets[rows_];
  if (type == TypeId::json) {
    // A value must be on one line, and in valid JSON a line end can only be spacing.
    const auto ends_line = [](char c) { return c == '\n' || c == '\r'; };
    std::ranges::replace_if(std::span(draft.text).first(length), ends_line, ' ');
  }
  const Column column{
      type.layout(), store<char>(draft.text, length), validity,
      type.layout() == Layout::text ? store<uint32_t>(draft.offsets, rows_ + 1) : nullptr};
  // Without this, each column would keep room for the longest value that it ever had.
  if (draft.text.size() > 8 * std::max(length, batch_bytes / drafts_.size())) {
    std::string().swap(draft.text);
  }
  return column;
}

const uint8_t* BatchBuilder::pack_validity(const Draft& draft) {
  if (!std::memchr(draft.present.data(), 0, rows_)) return nullptr;
  const auto bits = arena_.allocate<uint8_t>(validity_bytes(rows_));
  std::ranges::fill(bits, 0);
  for (size_t row = 0; row < rows_; ++row) {
    bits[row / 8] |= static_cast<uint8_t>(draft.present[row] << (row % 8));
  }
  return bits.data();
}

template <class To, class Values>
const To* BatchBuilder::store(const Values& values, size_t count) {
  To* stored = arena_.allocate<To>(count).data();
  std::copy_n(values.data(), count, stored);
  return stored;
}

}  // namespace swell

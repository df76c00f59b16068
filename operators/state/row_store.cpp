#include "operators/state/row_store.hpp"

#include <bit>
#include <numeric>

#include "data/column_builder.hpp"
#include "operators/state/fetch_ahead.hpp"

namespace swell {
namespace {

// Values of more than a word are kept as text is.
constexpr bool is_kept_as_text(Layout layout) {
  return layout == Layout::text || width_of(layout) > sizeof(int64_t);
}

Text bytes_at(const Column& column, size_t row) {
  if (column.layout == Layout::text) return column.text(row);
  const size_t width = width_of(column.layout);
  return {column.as<char>() + row * width, width};
}

template <class T>
T from_bytes(Text bytes) {
  return value_at<T>({.values = bytes.data()}, 0);
}

bool are_equal(Layout layout, Text a, Text b) {
  return a == b ||
         (layout == Layout::interval && from_bytes<Interval>(a) == from_bytes<Interval>(b));
}

}  // namespace

void number_from(size_t first, size_t count, std::vector<uint32_t>& ids) {
  ids.resize(count);
  std::iota(ids.begin(), ids.end(), static_cast<uint32_t>(first));
}

// No row is null. Each value is one word, or else the rows are a run of text.
void RowStore::Stored::append_present(const Column& from, Selection rows) {
  std::memset(present.extend(rows.count), 1, rows.count);
  int64_t* to = words.extend(rows.count);
  if (layout != Layout::text) {
    for (size_t i = 0; i < rows.count; ++i) to[i] = value_at<int64_t>(from, rows[i]);
    return;
  }
  const uint32_t* offsets = from.offsets + rows.first;
  const int64_t shift = std::ssize(text) - offsets[0];
  for (size_t i = 0; i < rows.count; ++i) to[i] = offsets[i + 1] + shift;
  text.append({from.as<char>() + offsets[0], offsets[rows.count] - offsets[0]});
}

RowStore::RowStore(std::span<const Layout> layouts) {
  for (const Layout layout : layouts) {
    if (is_kept_as_text(layout)) text_columns_.push_back(columns_.size());
    columns_.push_back({layout});
  }
}

void RowStore::append(std::span<const Column> columns, Selection rows) {
  if (rows.count >= no_row - rows_)
    throw std::length_error("it holds more than the limit of 4 billion rows");
  for (size_t at = 0; at < columns_.size(); ++at) {
    Stored& to = columns_[at];
    if (to.layout == Layout::none) continue;
    const Column& from = columns[at];
    if (rows.count > 1 && !from.validity &&
        (width_of(from.layout) == sizeof(int64_t) || (from.layout == Layout::text && !rows.list))) {
      to.append_present(from, rows);
      continue;
    }
    const bool as_text = is_kept_as_text(to.layout);
    for (size_t i = 0; i < rows.count; ++i) {
      const bool present = from.has_value(rows[i]);
      if (present && as_text) to.text.append(bytes_at(from, rows[i]));
      to.has_nulls |= !present;
      to.present.push_back(present);
      to.words.push_back(as_text ? std::ssize(to.text) : present ? word_at(from, rows[i]) : 0);
    }
  }
  rows_ += rows.count;
  recount();
}

void RowStore::append(const RowStore& other, Ids rows) {
  for (size_t at = 0; at < columns_.size(); ++at) {
    Stored& to = columns_[at];
    if (to.layout == Layout::none) continue;
    const Stored& from = other.columns_[at];
    to.has_nulls |= from.has_nulls;
    const bool as_text = is_kept_as_text(to.layout);
    for (const uint32_t row : rows) {
      if (as_text) to.text.append(from.text_at(row));
      to.present.push_back(from.present[row]);
      to.words.push_back(as_text ? std::ssize(to.text) : from.words[row]);
    }
  }
  rows_ += static_cast<uint32_t>(rows.size());
  recount();
}

void RowStore::retain(Ids rows) {
  saved_ = static_cast<uint32_t>(std::ranges::lower_bound(rows, saved_) - rows.begin());
  for (Stored& column : columns_) {
    if (column.layout == Layout::none) continue;
    const bool as_text = is_kept_as_text(column.layout);
    size_t text_end = 0;
    // The end of a row's text is written over only once no later row can start from it.
    for (size_t i = 0; i < rows.size(); ++i) {
      if (const Text text = as_text ? column.text_at(rows[i]) : Text(); !text.empty()) {
        std::memmove(&column.text[text_end], text.data(), text.size());
        text_end += text.size();
      }
      column.present[i] = column.present[rows[i]];
      column.words[i] = as_text ? static_cast<int64_t>(text_end) : column.words[rows[i]];
    }
    column.present.resize(rows.size());
    column.words.resize(rows.size());
    column.text.resize(text_end);
  }
  rows_ = static_cast<uint32_t>(rows.size());
  recount();
}

void RowStore::recount() {
  bytes_ = block_cost(columns_.capacity() * sizeof(Stored));
  for (const Stored& column : columns_)
    bytes_ += column.present.bytes() + column.words.bytes() + column.text.bytes();
}

void RowStore::prefetch(Ids rows) const {
  for (const Stored& column : columns_) {
    if (column.layout == Layout::none) continue;
    for (const uint32_t row : rows) {
      if (row != no_row) fetch_ahead(&column.words[row]);
    }
  }
  for (const size_t column : text_columns_) {
    for (const uint32_t row : rows) {
      if (row != no_row) fetch_ahead(columns_[column].text_at(row).data());
    }
  }
}

Column RowStore::take(size_t column, Ids rows, Arena& arena) const {
  const Stored& from = columns_[column];
  return visit_layout(from.layout, [&]<class T>(T) {
    return build_column<T>(from.layout, rows.size(), arena, [&](size_t i) -> std::optional<T> {
      if (rows[i] == no_row || !from.has_value(rows[i])) return std::nullopt;
      if constexpr (std::is_same_v<T, std::string_view>) {
        return from.text_at(rows[i]);
      } else if constexpr (sizeof(T) > sizeof(int64_t)) {
        return from_bytes<T>(from.text_at(rows[i]));
      } else if constexpr (std::is_same_v<T, double>) {
        return std::bit_cast<double>(from.words[rows[i]]);
      } else {
        return static_cast<T>(from.words[rows[i]]);
      }
    });
  });
}

std::span<const Column> RowStore::take(Ids rows, Arena& arena) const {
  const auto columns = arena.allocate<Column>(columns_.size());
  for (size_t i = 0; i < columns.size(); ++i) columns[i] = take(i, rows, arena);
  return columns;
}

size_t RowStore::text_bytes(uint32_t row) const {
  size_t bytes = 0;
  for (const size_t column : text_columns_) bytes += columns_[column].text_at(row).size();
  return bytes;
}

size_t RowStore::piece_of(Ids rows) const {
  const size_t most = std::min(rows.size(), rows_per_piece);
  if (text_columns_.empty())
    return std::min(most, 1 + bytes_per_piece / sizeof(int64_t) / (width() + 1));
  size_t count = 0;
  for (size_t bytes = 0; count < most && bytes < bytes_per_piece; ++count)
    bytes += text_bytes(rows[count]) + sizeof(int64_t) * width();
  return count;
}

bool RowStore::equals(uint32_t row, const RowStore& store, uint32_t other) const {
  return std::ranges::equal(
      columns_, store.columns_, [&](const Stored& ours, const Stored& theirs) {
        if (ours.layout == Layout::none) return true;
        if (ours.has_value(row) != theirs.has_value(other)) return false;
        if (is_kept_as_text(ours.layout))
          return are_equal(ours.layout, ours.text_at(row), theirs.text_at(other));
        if (ours.layout != Layout::float64) return ours.words[row] == theirs.words[other];
        return std::bit_cast<double>(ours.words[row]) == std::bit_cast<double>(theirs.words[other]);
      });
}

bool RowStore::equals(uint32_t row, std::span<const Column> columns, uint32_t other) const {
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Stored& ours = columns_[i];
    const Column& theirs = columns[i];
    if (ours.layout == Layout::none) continue;
    if (ours.has_value(row) != theirs.has_value(other)) return false;
    if (!ours.has_value(row)) continue;
    const bool same = is_kept_as_text(ours.layout)
                          ? are_equal(ours.layout, ours.text_at(row), bytes_at(theirs, other))
                      : ours.layout == Layout::float64 ? std::bit_cast<double>(ours.words[row]) ==
                                                             value_at<double>(theirs, other)
                                                       : ours.words[row] == word_at(theirs, other);
    if (!same) return false;
  }
  return true;
}

}  // namespace swell

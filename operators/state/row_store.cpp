#include "operators/state/row_store.hpp"

#include <bit>
#include <numeric>

#include "operators/state/column_builder.hpp"

namespace swell {

void number_from(size_t first, size_t count, std::vector<uint32_t>& ids) {
  ids.resize(count);
  std::iota(ids.begin(), ids.end(), static_cast<uint32_t>(first));
}

std::string_view RowStore::Stored::text_at(uint32_t row) const {
  const int64_t begin = row == 0 ? 0 : words[row - 1];
  return {text.data() + begin, static_cast<size_t>(words[row] - begin)};
}

RowStore::RowStore(std::span<const Type> types) {
  for (const Type type : types) {
    if (is_text(type)) text_columns_.push_back(columns_.size());
    columns_.push_back({type});
  }
}

void RowStore::append(std::span<const Column> columns, Selection rows) {
  if (rows.count >= no_row - rows_)
    throw std::length_error("it holds more than the limit of 4 billion rows");
  for (size_t at = 0; at < columns_.size(); ++at) {
    Stored& to = columns_[at];
    if (to.type == Type::null) continue;
    const Column& from = columns[at];
    const size_t text_before = to.text.size();
    for (size_t i = 0; i < rows.count; ++i) {
      const bool present = from.has_value(rows[i]);
      if (present && is_text(to.type)) to.text += from.text(rows[i]);
      to.present.push_back(present);
      to.words.push_back(is_text(to.type) ? std::ssize(to.text)
                         : present        ? word_at(from, rows[i])
                                          : 0);
    }
    bytes_ += rows.count * (1 + sizeof(int64_t)) + to.text.size() - text_before;
  }
  rows_ += rows.count;
}

void RowStore::append(const RowStore& other, Ids rows) {
  for (size_t at = 0; at < columns_.size(); ++at) {
    Stored& to = columns_[at];
    if (to.type == Type::null) continue;
    const Stored& from = other.columns_[at];
    const size_t text_before = to.text.size();
    for (const uint32_t row : rows) {
      if (is_text(to.type)) to.text += from.text_at(row);
      to.present.push_back(from.present[row]);
      to.words.push_back(is_text(to.type) ? std::ssize(to.text) : from.words[row]);
    }
    bytes_ += rows.size() * (1 + sizeof(int64_t)) + to.text.size() - text_before;
  }
  rows_ += static_cast<uint32_t>(rows.size());
}

void RowStore::retain(Ids rows) {
  std::vector<Type> types;
  types.reserve(columns_.size());
  for (const Stored& column : columns_) types.push_back(column.type);
  RowStore kept(types);
  kept.append(*this, rows);
  *this = std::move(kept);
}

Column RowStore::take(size_t column, Ids rows, Arena& arena) const {
  const Stored& from = columns_[column];
  const auto build = [&]<class T>(T (*read)(const Stored&, uint32_t)) {
    return build_column<T>(from.type, rows.size(), arena, [&](size_t i) {
      const bool present = rows[i] != no_row && from.present[rows[i]] != 0;
      return present ? std::optional(read(from, rows[i])) : std::nullopt;
    });
  };
  if (is_text(from.type))
    return build(+[](const Stored& in, uint32_t row) { return in.text_at(row); });
  if (from.type == Type::boolean)
    return build(
        +[](const Stored& in, uint32_t row) { return static_cast<uint8_t>(in.words[row]); });
  if (from.type == Type::float64)
    return build(
        +[](const Stored& in, uint32_t row) { return std::bit_cast<double>(in.words[row]); });
  return build(+[](const Stored& in, uint32_t row) { return in.words[row]; });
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
        if (ours.type == Type::null) return true;
        if (ours.present[row] != theirs.present[other]) return false;
        if (is_text(ours.type)) return ours.text_at(row) == theirs.text_at(other);
        if (ours.type != Type::float64) return ours.words[row] == theirs.words[other];
        return std::bit_cast<double>(ours.words[row]) == std::bit_cast<double>(theirs.words[other]);
      });
}

bool RowStore::equals(uint32_t row, std::span<const Column> columns, uint32_t other) const {
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Stored& ours = columns_[i];
    const Column& theirs = columns[i];
    if (ours.type == Type::null) continue;
    if ((ours.present[row] != 0) != theirs.has_value(other)) return false;
    if (ours.present[row] == 0) continue;
    const bool same = is_text(ours.type)           ? ours.text_at(row) == theirs.text(other)
                      : ours.type == Type::float64 ? std::bit_cast<double>(ours.words[row]) ==
                                                         value_at<double>(theirs, other)
                                                   : ours.words[row] == word_at(theirs, other);
    if (!same) return false;
  }
  return true;
}

}  // namespace swell

#include "engine/wire/tap.hpp"

#include <algorithm>

#include "data/datum.hpp"
#include "data/value_text.hpp"
#include "transport/core/secrets.hpp"

namespace swell {
namespace {

std::optional<std::string> tapped_cell(const Field& field, const Column& column, uint32_t row) {
  constexpr size_t most_bytes = 300;
  constexpr size_t most_stored_bytes = 8192;  // Longer values are not worth spelling out.
  if (!column.has_value(row)) return std::nullopt;
  std::string text;
  if (column.layout == Layout::text && column.text(row).size() > most_stored_bytes) {
    if (field.type != TypeId::string)
      return "(" + std::to_string(column.text(row).size()) + " bytes)";
    text = column.text(row).substr(0, most_stored_bytes);
  } else {
    append_value(text, field.type, datum_at(column, row), Spelling::sink);
  }
  text = concealed(std::move(text));  // Before the cut, which could leave half of a secret.
  if (text.size() <= most_bytes) return text;
  size_t end = most_bytes;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;
  return text.erase(end) + "…";
}

}  // namespace

void Tap::take(const Batch& batch, const Schema& schema) {
  if (!watermark_) is_wanted_.store(false, std::memory_order_relaxed);
  const auto signs = schema.find(HiddenColumn::sign);
  const std::scoped_lock lock(mutex_);
  for (size_t i = batch.size() - std::min<size_t>(batch.size(), most_rows); i < batch.size(); ++i) {
    const uint32_t row = batch.rows[i];
    TappedRow& tapped =
        rows_.emplace_back(TappedRow{{}, watermark_ ? watermark_->load() : min_time});
    tapped.is_delete = signs && batch.columns[*signs].as<int64_t>()[row] < 0;
    for (size_t at = 0; at < schema.fields.size() && tapped.cells.size() < most_cells; ++at) {
      if (is_tapped(schema.fields[at]))
        tapped.cells.push_back(tapped_cell(schema.fields[at], batch.columns[at], row));
    }
    if (rows_.size() > most_rows) rows_.pop_front();
  }
}

std::vector<TappedRow> Tap::read() {
  is_wanted_.store(true, std::memory_order_relaxed);
  const std::scoped_lock lock(mutex_);
  return {rows_.begin(), rows_.end()};
}

}  // namespace swell

#include "format/arrow/arrow_cursor.hpp"

#include <numeric>

#include "data/error.hpp"
#include "format/bytes/input_error.hpp"

namespace swell {

void ArrowCursor::begin(ArrowChunk chunk, uint64_t earlier, int64_t passed,
                        std::optional<std::vector<size_t>> columns) {
  input_ = std::move(chunk.input);
  if (columns) {
    columns_ = std::move(*columns);
  } else {
    columns_.resize(input_->columns.size());
    std::iota(columns_.begin(), columns_.end(), 0);
  }
  std::tie(array_, lease_) = leased(std::move(chunk.rows));
  length_ = array_->length;
  earlier_ = earlier;
  taken_ = passed;
}

Batch ArrowCursor::take(ColumnMatcher& matcher, uint32_t most_rows) try {
  const auto count = static_cast<uint32_t>(std::min<int64_t>(length_ - taken_, most_rows));
  Batch batch = matcher.batch_of(*input_, columns_, *array_, lease_, taken_, count);
  batch_start_ = rows_read();
  taken_ += batch.size();
  if (!has_rows()) lease_ = {};
  return batch;
} catch (const InputError& error) {
  throw RowError(input_->name + ": " + error.what());
}

}  // namespace swell

#include "format/parquet/arrow_readers.hpp"

#include <fmt/format.h>

#include "format/bytes/input_error.hpp"

namespace swell {

void ArrowReader::begin_array(std::shared_ptr<const ColumnMatcher::Input> of,
                              std::vector<size_t> columns, OwnedArray array, uint64_t earlier,
                              int64_t passed) {
  input_ = std::move(of);
  columns_ = std::move(columns);
  array_ = std::move(array);
  earlier_ = earlier;
  taken_ = passed;
}

Batch ArrowReader::take_rows() try {
  constexpr int64_t most_rows = 32768;
  const int64_t count = std::min({array_.length - taken_, most_rows, int64_t{options.batch_rows}});
  Batch batch = matcher.batch_of(*input_, columns_, array_, taken_, static_cast<uint32_t>(count));
  batch_start_ = std::exchange(taken_, taken_ + count);
  return batch;
} catch (const InputError& error) {
  throw RowError(input_->name + ": " + error.what());
}

std::string ArrowReader::place_of(uint32_t row) const {
  return fmt::format("{}, row {} of its group", input_->name,
                     earlier_ + static_cast<uint64_t>(batch_start_) + row + 1);
}

}  // namespace swell

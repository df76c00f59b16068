// Hides the wait for another core's cache, which is most of what a small batch costs.
#pragma once

#include <algorithm>

#include "engine/wire/message.hpp"

namespace swell {

// Takes the next message, and starts to fetch the batches behind it: first a batch's list of
// columns, and later the first values of each.
inline Message pop_and_prefetch(Lane<Message>& lane) {
  static constexpr size_t most_columns = 8;
  const auto columns_of = [&lane](uint64_t ahead) {
    const auto* batch = std::get_if<Batch>(lane.peek(ahead));
    return batch ? batch->columns.first(std::min(batch->columns.size(), most_columns))
                 : std::span<const Column>();
  };
  for (const Column& column : columns_of(4)) __builtin_prefetch(&column);
  for (const Column& column : columns_of(2)) __builtin_prefetch(column.values);
  return lane.pop();
}

}  // namespace swell

// The two passes of a RowFormat: one over a sample that finds the columns, and one over the whole
// input that finds their cells. Each is given every row in turn, blank or not, followed in memory
// by read_padding bytes, and throws BadRow or InputError. begin_split() comes before the rows of
// each split of a PullConnector; a split `stands_alone` unless it is one of a collection. A
// PushConnector's splits are interleaved, so they share one such call, and each row comes with its
// `split`. That is null otherwise.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "data/schema.hpp"
#include "format/cell/cell.hpp"
#include "format/text/dialect.hpp"
#include "format/text/split_state.hpp"

namespace swell {

class RowSampler {
 public:
  virtual ~RowSampler() = default;

  virtual void begin_split(const Dialect& /*dialect*/, bool /*stands_alone*/) {}
  // False if the row holds no data, as a header or a blank line does not.
  virtual bool observe(std::string_view row, SplitState* split) = 0;
  // `whole` says that no rows follow those observed. Gives nothing if no columns were named.
  virtual std::optional<std::vector<Field>> fields(bool whole) = 0;
};

class RowParser {
 public:
  virtual ~RowParser() = default;

  virtual void begin_split(const Dialect& /*dialect*/, bool /*stands_alone*/) {}
  // A cell for each field, valid until the next call; nothing if the row holds no data.
  virtual std::optional<std::span<const Cell>> parse(std::string_view row, SplitState* split) = 0;
};

}  // namespace swell

// Makes a stream of changes of rows that say which change they are. It remembers the table that
// they add up to, so that a delete of a row that is not there is a bad row, with its place.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/graph/scanner.hpp"

namespace swell {

struct ChangeOptions {
  bool is_debezium = false;  // See ReadOptions. Otherwise the rows have change_word::column.
  // With one, a change finds its row by these columns alone, and an insert replaces any row there.
  std::vector<std::string> primary_key = {};
  bool are_upserts = false;  // As in a compacted topic, which may have lost a deleted row.
};

// `rows` may be asked to reject rows. The result's batches end in HiddenColumn::sign.
std::unique_ptr<Scanner> make_change_scanner(std::unique_ptr<Scanner> rows, ChangeOptions options);

}  // namespace swell

// What a query says about how a text source is to be read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "data/limits.hpp"
#include "data/schema.hpp"
#include "format/text_format.hpp"
#include "operators/input/notation.hpp"

namespace swell {

struct TextOptions {
  std::string name;  // The source's, for warnings.
  std::optional<TextFormat> format = {};
  std::vector<Field> columns = {};  // As the query lists them, with no paths.
  bool infer = true;                // False if `columns` is complete.
  uint32_t batch_rows = max_batch_rows;
  bool skip_bad_rows = false;  // They are counted, and go on a stream of their own.
  bool may_reject = false;     // It remembers where each row of a batch was, for Source::reject().
  bool is_table = false;       // It must be a regular file, and a stop does not cut it short.

  // What is detected unless it is given.
  std::optional<std::string> encoding = {};  // As iconv names it.
  std::optional<uint64_t> skip_lines = {};
  Conventions conventions = {};
  // CSV's.
  std::optional<std::string> delimiter = {};  // A character, and a space if one follows each.
  std::optional<bool> header = {};
  bool pad_short_rows = false;
};

}  // namespace swell

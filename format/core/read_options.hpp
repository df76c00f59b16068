// What a query says about how a source is to be read, whatever its connector and format.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "data/limits.hpp"
#include "data/notation.hpp"
#include "data/schema.hpp"

namespace swell {

class Format;
using FormatPtr = std::shared_ptr<const Format>;

struct ReadOptions {
  std::string name;       // The source's, for warnings.
  FormatPtr format = {};  // Null to detect one among the candidates.
  // A file's extension chooses among them, or else the content. The first is assumed until then.
  std::vector<FormatPtr> candidates = {};
  std::vector<Field> columns = {};  // As the query lists them, with no paths.
  bool infer = true;                // False if `columns` is complete.
  uint32_t batch_rows = max_batch_rows;
  bool skip_bad_rows = false;  // They are counted, and go on a stream of their own.
  bool may_reject = false;     // The place of each row is kept, for Scanner::reject().
  bool is_table = false;       // The input must be replayable, and a stop does not end it.

  // What is detected unless it is given.
  std::optional<std::string> encoding = {};  // As iconv names it.
  std::optional<uint64_t> skip_lines = {};
  Conventions conventions = {};
};

}  // namespace swell

// What a query says about how a source is to be read, whatever its connector and format.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "data/ascii.hpp"
#include "data/limits.hpp"
#include "data/notation.hpp"
#include "data/schema.hpp"

namespace swell {

class Format;
using FormatPtr = std::shared_ptr<const Format>;

// For the columns that come from a file's path.
struct PathOptions {
  enum class Hive : uint8_t { off, if_there, on };

  size_t start = 0;           // Where the part of each path that the query has written starts.
  std::string filename = {};  // The column for the file's name, if there is one.
  // The folder that a caller's query started in, which that column leaves out.
  std::string start_folder = {};
  Hive hive = Hive::off;
};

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
  bool is_resumable = false;   // The run has checkpoints.
  bool is_table = false;       // The input must be replayable, and a stop does not end it.
  // Each comes in a message of its own, as a rule, so there are no first lines to tell a dialect.
  bool rows_are_messages = false;
  // Each row is a Debezium envelope around the columns. A batch then has the row after the change,
  // the row before it, and a column of text that names the change: see debezium.hpp.
  bool is_debezium = false;
  std::vector<std::string> primary_key = {};  // If there is one, only it is read of the row before.
  std::string section = "sources";            // The section of the query that has the source.
  bool lists_columns = false;  // It is the query that says that `columns` is complete.
  PathOptions paths = {};

  // What is detected unless it is given.
  std::optional<std::string> encoding = {};  // As iconv names it.
  std::optional<uint64_t> skip_lines = {};
  std::optional<std::string> comment = {};  // One character, or empty for none.
  Conventions conventions = {};

  // The column that `time` names. A value that is no time there makes a bad row, and not text.
  struct TimeColumn {
    std::string name;
    bool counts;  // It has a unit.
  };
  std::optional<TimeColumn> time_column = {};

  bool is_time_column(std::string_view column) const {
    return time_column && equal_in_any_case(time_column->name, column);
  }
  std::optional<char> comment_mark() const {
    return comment && !comment->empty() ? std::optional(comment->front()) : std::nullopt;
  }

  // The columns of a batch, for a source that has these.
  std::vector<Field> batch_fields(const std::vector<Field>& fields) const {
    if (!is_debezium) return fields;
    std::vector<Field> all = fields;
    all.insert(all.end(), fields.begin(), fields.end());
    all.push_back({"", TypeId::string});
    return all;
  }

  std::string label() const { return section + "." + name; }  // Starts each warning.
};

}  // namespace swell

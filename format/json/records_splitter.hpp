// Finds the rows of JSON documents that keep them in an array under some key, as GeoJSON does under
// "features". It holds one row at a time, however large the document is.
#pragma once

#include <string>
#include <vector>

#include "format/json/json_splitter.hpp"

namespace swell {

class RecordsSplitter final : public RowSplitter {
 public:
  // `path` has the keys that lead to the array, and must outlive the splitter.
  RecordsSplitter(const Dialect& dialect, uint64_t first_line, const std::vector<std::string>& path)
      : RowSplitter(dialect, first_line), path_(path) {}

 private:
  std::optional<Row> next_row(std::string_view bytes, bool at_end) override;
  std::optional<Row> next_record(std::string_view bytes, bool at_end);
  size_t pass_over(std::string_view bytes);
  void on_bracket(char bracket);

  const std::vector<std::string>& path_;
  JsonBrackets brackets_;
  bool in_records_ = false;

  // The state of the scan through the document around the records:
  size_t depth_ = 0;
  size_t matched_ = 0;  // The keys of `path_` that lead to here.
  bool in_string_ = false;
  bool is_escaped_ = false;
  std::string last_string_;  // The last string, or only its start.
  bool has_records_ = false;
};

}  // namespace swell

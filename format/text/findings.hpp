// Tells the user what was detected of an input, and the settings that would say the same.
#pragma once

#include <set>
#include <span>
#include <string>

#include "format/infer/column_survey.hpp"
#include "format/text/split_cursor.hpp"

namespace swell {

class Findings {
 public:
  explicit Findings(std::string source) : source_(std::move(source)) {}

  // Warns of each kind of guess about the current split, the first time that it is made.
  void warn_of_guesses(const SplitCursor& splits);
  // Warns of the columns in use whose types rest on a sample of so many `rows`, and of those that
  // the query has added to the `sampled` ones.
  void warn_of_few_rows(size_t rows, const Schema& sampled, const Schema& settled) const;
  // Keeps the dialect and encoding of the current split for describe().
  void record(const SplitCursor& splits);
  // Lines with keys to paste into the source. Empty if no split was recorded.
  std::string describe(const SplitCursor& splits, std::span<const Field> fields,
                       const ColumnSurvey& survey) const;

 private:
  std::string source_;
  std::set<std::string, std::less<>> warned_;  // Kinds of guess.
  std::set<std::string> dialects_;             // Each as describe() prints it.
};

}  // namespace swell

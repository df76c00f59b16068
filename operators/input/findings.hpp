// Tells the user what was detected of an input, and the settings that would say the same.
#pragma once

#include <set>
#include <span>

#include "operators/input/row_reader.hpp"

namespace swell {

// Warns of each kind of guess that could cost or change a value, the first time that it is made.
class Guesses {
 public:
  // `options` must outlive this.
  explicit Guesses(const TextOptions& options) : options_(options) {}

  void warn_of(const RowReader& reader, const std::string& input);

 private:
  enum class Kind { all_skipped, title, no_header, few_names, one_column, windows_text };

  const TextOptions& options_;
  std::set<Kind> told_;
};

// A line, with keys to paste into the source.
std::string describe_dialect(const RowReader& reader);
// Lines for the notations, in each file, that are not the usual ones, and one with `columns` to
// paste.
std::string describe_columns(std::span<const Field> fields,
                             std::span<const std::vector<Notation>> files);

}  // namespace swell

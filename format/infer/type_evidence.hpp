// Infers the type of one column, the narrowest that holds every sampled value unchanged, and the
// notation of its values. A date's order holds for all files, and a decimal mark for one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/cell/cell.hpp"
#include "format/infer/digit_evidence.hpp"

namespace swell {

class TypeEvidence {
 public:
  // If the query has `listed` the type, only the notation is left to find.
  explicit TypeEvidence(const Conventions& conventions = no_conventions,
                        std::optional<DataType> listed = {});

  // If a value would make text of the column, it is taken to be listed as this type.
  void instead_of_text(DataType type) { instead_of_text_ = type; }

  void observe(const Cell& cell);

  // What this file's values prove, if anything.
  DecimalMark decimal_shown(char delimiter) const;
  // Chooses the decimal mark of the file with that index, whose other columns show the `usual` one.
  void end_file(size_t file, DecimalMark usual, char delimiter);

  // `otherwise` if no cell had a value.
  DataType type(DataType otherwise) const;
  Notation notation(size_t file) const;
  bool has_value() const { return has_value_; }
  bool has_null_word() const { return has_null_word_; }
  bool has_database_null() const { return has_database_null_; }
  // Every value is text as well, and some would not have its type by a strict reading.
  bool may_be_text() const;
  bool has_long_integer() const { return has_long_integer_; }
  bool met_format() const { return met_format_; }
  // Why the reading may not be what was meant, and the hint, as the end of a sentence. Or empty.
  std::string doubt(std::string_view name) const;

 private:
  using Readings = uint16_t;  // A bit for each type in each of its notations.

  Readings readings_of(const Cell& cell);
  bool reads_as(const Cell& cell, DataType type, const Notation& notation);
  DataType widened(DataType type) const;
  bool allows(DecimalMark decimal) const;
  bool allows(DateOrder order) const;
  DecimalMark choose_decimal(DecimalMark usual, char delimiter);
  void observe_listed(const Cell& cell);
  void note_null(const Cell& cell);
  void note_sign(std::string_view number);
  void note_date_mark(const Cell& cell);
  void count_strays(const Cell& cell);

  const Conventions* conventions_;
  std::optional<DataType> listed_;
  Readings possible_;  // Before any value.
  Readings alive_;
  std::vector<DecimalMark> decimals_;  // For each file.
  bool has_value_ = false;
  std::optional<DataType> instead_of_text_;
  bool has_fit_ = false;        // Some value is a number or a time.
  bool has_null_word_ = false;  // Such as NA.
  bool has_database_null_ = false;
  bool has_liberal_null_ = false;  // Such as n/a or NaN.
  bool has_text_null_ = false;     // Such as "NA" or n/a: text, unless other values show otherwise.
  // +44 is a code, unless the column also has a zero, a fraction or a number below zero.
  bool has_plus_ = false;
  bool has_amount_ = false;
  YearSurvey years_;                  // Surveys this file's times, if their format has no year.
  std::vector<YearPlan> year_plans_;  // For each file.
  bool met_format_ = false;
  DigitEvidence digits_;
  bool has_long_integer_ = false;  // An integer counts as fitting, though float64 would round it.
  bool has_far_time_ = false;      // Some time fits only a timestamp_us.
  bool has_fine_time_ = false;     // Some time is so fine that it fits only a timestamp.
  std::string marked_;             // This file's first number with a comma, or else with a point.
  bool has_fraction_ = false;      // A number of this file has a point.
  std::string pointed_;            // A listed column's first value such as 1.125.
  // A listed column's values that need a decimal comma, less those that need a point.
  int64_t commas_lead_ = 0;
  char last_delimiter_ = 0;
  std::string decimal_doubt_;
  char date_mark_ = 0;
  std::string odd_date_;  // The first date with another mark than `date_mark_`.
  std::string first_;     // The column's first value.

  // For the value, such as Total or #DIV/0!, that makes text of a column of numbers or times.
  std::string stray_;
  int64_t with_units_ = 0;  // Values such as $5 or 5%.
  int64_t lead_ = 0;        // How far numbers or times outnumber the other values.
  bool are_times_ = false;
  int looks_left_ = 1000;
};

}  // namespace swell

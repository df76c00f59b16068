// What a sample shows of each column, over all the files of a source.
#pragma once

#include <map>
#include <span>

#include "format/core/read_options.hpp"
#include "format/infer/type_evidence.hpp"

namespace swell {

class ColumnSurvey {
 public:
  // `options` must outlive this.
  explicit ColumnSurvey(const ReadOptions& options);

  // The result lasts as long as the survey.
  TypeEvidence& of(const std::string& name);
  // Settles the decimal marks of the split that was sampled last. A delimiter is a hint at them.
  void end_file(char delimiter);

  // The notation of each field in the split with that index.
  std::vector<Notation> notations(std::span<const Field> fields, size_t file) const;
  // The notations of the first split, for a later run that takes no sample.
  std::string save_notations(std::span<const Field> fields) const;
  void load_notations(const std::string& saved);

  // `whole` says that the sample was all the input, and `is_short` that it had few rows of a live
  // one.
  void mark_tentative(std::span<Field> fields, bool whole, bool is_short) const;
  void warn_of_doubts(std::span<const Field> fields) const;

 private:
  const ReadOptions& options_;
  Schema listed_;
  std::map<std::string, TypeEvidence> columns_;
  size_t files_ = 0;
  std::map<std::string, Notation> loaded_;
};

}  // namespace swell

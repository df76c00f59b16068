// What a sample shows of each column, over all the files of a source.
#pragma once

#include <map>
#include <span>

#include "operators/input/text_options.hpp"
#include "operators/input/type_evidence.hpp"

namespace swell {

class ColumnSurvey {
 public:
  // `options` must outlive this.
  explicit ColumnSurvey(const TextOptions& options);

  // Lasts as long as this.
  TypeEvidence& of(const std::string& name);
  // JSON's delimiter is a comma.
  void end_file(char delimiter);

  // Of each field, in the file with that index.
  std::vector<Notation> notations(std::span<const Field> fields, size_t file) const;
  void warn_of_doubts(std::span<const Field> fields) const;

 private:
  const TextOptions& options_;
  Schema listed_;
  std::map<std::string, TypeEvidence> columns_;
  size_t files_ = 0;
};

}  // namespace swell

#include "format/infer/column_survey.hpp"

#include <set>

#include "data/suggestion.hpp"
#include "transport/core/log.hpp"

namespace swell {

ColumnSurvey::ColumnSurvey(const ReadOptions& options)
    : options_(options), listed_{options.columns} {}

TypeEvidence& ColumnSurvey::of(const std::string& name) {
  const auto listed = listed_.find(name);
  const auto type = listed ? std::optional(listed_.fields[*listed].type) : std::nullopt;
  return columns_.try_emplace(name, options_.conventions, type).first->second;
}

void ColumnSurvey::end_file(char delimiter) {
  std::set<DecimalMark> shown;
  for (const auto& [name, evidence] : columns_) shown.insert(evidence.decimal_shown(delimiter));
  shown.erase(DecimalMark::unknown);
  for (auto& [name, evidence] : columns_)
    evidence.end_file(files_, shown.size() == 1 ? *shown.begin() : DecimalMark::unknown, delimiter);
  ++files_;
}

std::vector<Notation> ColumnSurvey::notations(std::span<const Field> fields, size_t file) const {
  const TypeEvidence none(options_.conventions);
  std::vector<Notation> notations;
  for (const Field& field : fields) {
    const auto found = columns_.find(field.name);
    notations.push_back((found == columns_.end() ? none : found->second).notation(file));
  }
  return notations;
}

void ColumnSurvey::warn_of_doubts(std::span<const Field> fields) const {
  bool met_format = false;
  bool any_values = false;
  for (const Field& field : fields) {
    const auto found = columns_.find(field.name);
    if (found == columns_.end()) continue;
    met_format |= found->second.met_format();
    any_values |= field.type != TypeId::null;
    if (const std::string doubt = found->second.doubt(field.name); !doubt.empty())
      log_warning("sources.{}: the column {} {}", options_.name, quote(field.name), doubt);
  }
  if (options_.conventions.times.format_lacks_year())
    log_warning("sources.{}.timestamp_format: it has no year, so its times are in 1970",
                options_.name);
  if (options_.conventions.times.has_format() && any_values && !met_format) {
    log_warning(
        R"(sources.{}.timestamp_format: no column's values fit it; to see why, list one in "columns" as a timestamp)",
        options_.name);
  }
}

}  // namespace swell

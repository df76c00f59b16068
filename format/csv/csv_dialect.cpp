#include "format/csv/csv_dialect.hpp"

#include <tuple>

#include "format/bytes/characters.hpp"
#include "format/csv/csv_trial.hpp"

namespace swell {
namespace {

std::vector<CsvTrial> try_delimiters(std::string_view lines, const CsvOptions& csv,
                                     const ReadOptions& options) {
  std::vector<CsvTrial> trials;
  for (const char delimiter : csv.delimiter ? csv.delimiter->substr(0, 1) : usual_delimiters)
    trials.emplace_back(lines, delimiter, csv, options);
  return trials;
}

// Excel names the delimiter in a first line such as sep=;
std::optional<char> stated_delimiter(std::string_view lines) {
  const std::string_view first = lines.substr(0, lines.find_first_of("\r\n"));
  const bool stated =
      first.size() == 5 && first.starts_with("sep=") && first[4] != '"' && first[4] > 0;
  return stated ? std::optional(first[4]) : std::nullopt;
}

CsvDialect one_column(const std::vector<CsvTrial>& trials, const CsvOptions& csv,
                      const ReadOptions& options) {
  CsvDialect dialect = trials.back().dialect();
  const bool numbers = options.conventions.decimal == DecimalMark::comma ||
                       (options.columns.size() == 1 && options.columns[0].type == TypeId::float64);
  if (numbers && !csv.delimiter) dialect.delimiter = ';';
  for (const CsvTrial& trial : trials) {
    if (!csv.delimiter && trial.divides_all_data() && trial.dialect().delimiter != ',')
      dialect.other_delimiter = trial.dialect().delimiter;
  }
  return dialect;
}

}  // namespace

CsvDialect find_csv_dialect(std::string_view lines, const CsvOptions& csv,
                            const ReadOptions& options) {
  if (const auto stated = stated_delimiter(lines); stated && !options.skip_lines) {
    CsvOptions told = csv;
    told.delimiter = csv.delimiter.value_or(std::string(1, *stated));
    CsvDialect dialect =
        find_csv_dialect(lines.substr(std::min(next_line(lines), lines.size())), told, options);
    ++dialect.skip_lines;
    return dialect;
  }
  const std::vector<CsvTrial> trials = try_delimiters(lines, csv, options);
  const auto rank = [](const CsvTrial& trial) {
    return std::tuple(trial.is_confirmed(), trial.width() > 1, -trial.cost(), trial.width());
  };
  const CsvTrial& best = *std::ranges::max_element(trials, {}, rank);
  return best.width() > 1 ? best.dialect() : one_column(trials, csv, options);
}

bool names_listed_columns(std::string_view line, const CsvOptions& csv,
                          const ReadOptions& options) {
  return std::ranges::any_of(try_delimiters(line, csv, options), &CsvTrial::is_confirmed);
}

}  // namespace swell

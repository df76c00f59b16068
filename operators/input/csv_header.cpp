#include "operators/input/csv_header.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "engine/data/suggestion.hpp"
#include "operators/input/characters.hpp"
#include "operators/input/csv_cells.hpp"
#include "operators/input/input_error.hpp"

namespace swell {
namespace {

size_t count_outside_quotes(std::string_view row, char wanted) {
  size_t count = 0;
  bool in_quotes = false;
  for (const char c : row) {
    in_quotes = in_quotes != (c == '"');
    if (c == wanted && !in_quotes) ++count;
  }
  return count;
}

void refuse_other_forms(std::string_view row) {
  if (!is_utf8(row) || row.find('\0') != std::string_view::npos) {
    throw InputError(fmt::format("the header {} is not UTF-8; convert the file to it", quote(row)));
  }
  if (row.starts_with("{\"") || row.starts_with("[{") || row == "{" || row == "[") {
    throw InputError(R"(this looks like JSON, not CSV; set "format": "jsonl")");
  }
  constexpr std::array<std::pair<char, const char*>, 3> delimiters{
      {{';', "semicolons"}, {'\t', "tabs"}, {'|', "bars"}}};
  const size_t commas = count_outside_quotes(row, ',');
  for (const auto& [delimiter, name] : delimiters) {
    // A tab that follows each comma is only spacing.
    const bool spacing = delimiter == '\t' && row.find(",\t") != std::string_view::npos;
    if (!spacing && count_outside_quotes(row, delimiter) >= std::max<size_t>(commas, 1)) {
      throw InputError(fmt::format(
          "the header {} seems to be separated by {}, and only commas are read; convert the file, "
          "or put its names in double quotes if they really hold {}",
          quote(row), name, name));
    }
  }
}

std::vector<std::string> split_names(std::string_view row) try {
  CsvCells cells;
  std::vector<std::string> names;
  for (const Cell& cell : cells.split(row)) names.emplace_back(trim(cell.text));
  return names;
} catch (const BadRow& error) {
  throw InputError(error.what());
}

}  // namespace

std::vector<std::string> read_csv_header(std::string_view row, std::span<const Field> listed) {
  refuse_other_forms(trim(row));
  std::vector<std::string> names = split_names(row);
  if (names.empty()) return names;
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (name.empty()) {
      throw InputError(fmt::format(
          "column {} of the header {} has no name; name it, or remove this line if it is a title",
          seen.size() + 1, quote(row)));
    }
    if (!seen.insert(name).second) {
      throw InputError(fmt::format("the header names {} twice; rename one", quote(name)));
    }
  }
  for (const Field& field : listed) {
    if (seen.contains(field.name)) continue;
    throw InputError(fmt::format("the header has no column {}; {}", quote(field.name),
                                 suggest(field.name, names)),
                     "columns");
  }
  return names;
}

}  // namespace swell

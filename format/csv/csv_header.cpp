#include "format/csv/csv_header.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "data/utf8.hpp"
#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"

namespace swell {
namespace {

std::string name_by_place(size_t index) { return fmt::format("column{}", index + 1); }

}  // namespace

std::string folded_name(std::string_view name) { return expr::lower(trim(name)); }

std::vector<CsvColumn> columns_of_header(std::span<const Cell> cells,
                                         std::span<const Field> listed) {
  std::set<std::string, std::less<>> given;
  for (const Cell& cell : cells) given.emplace(trim(cell.text));
  std::map<std::string, std::string> respelt;
  for (const Field& field : listed) {
    if (!given.contains(field.name)) respelt.emplace(folded_name(field.name), field.name);
  }
  const Schema exact{{listed.begin(), listed.end()}};

  std::vector<CsvColumn> columns;
  std::set<std::string> taken;
  std::map<std::string, size_t> uses;
  for (const Cell& cell : cells) {
    CsvColumn column{std::string(trim(cell.text))};
    if (const auto found = respelt.find(folded_name(column.name));
        found != respelt.end() && !exact.find(column.name)) {
      column.name = found->second;
    } else if (column.name.empty()) {
      column = {name_by_place(columns.size()), true};
    }
    const std::string stem = column.name;
    size_t& count = uses[stem];
    if (column.unnamed ? given.contains(stem) : !taken.insert(stem).second) {
      column.renamed = !column.unnamed;
      for (count = std::max<size_t>(count, 2);
           !given.insert(column.name = fmt::format("{}_{}", stem, count)).second;)
        ++count;
    }
    columns.push_back(std::move(column));
  }
  return columns;
}

std::vector<CsvColumn> columns_without_header(size_t width, std::span<const Field> listed) {
  std::vector<CsvColumn> columns(width);
  for (size_t i = 0; i < width; ++i) columns[i].name = name_by_place(i);
  const auto is_by_place = [&](const Field& field) {
    return std::ranges::count(columns, field.name, &CsvColumn::name) > 0;
  };
  if (listed.size() != width || std::ranges::all_of(listed, is_by_place)) return columns;
  for (size_t i = 0; i < width; ++i) columns[i].name = listed[i].name;
  return columns;
}

void require_listed(std::span<const Field> listed, const std::vector<std::string>& names,
                    bool header) {
  const auto is_there = [&](const Field& field) {
    return std::ranges::count(names, field.name) > 0;
  };
  const auto missing = std::ranges::find_if_not(listed, is_there);
  if (missing == listed.end()) return;
  if (!header) {
    throw InputError(
        fmt::format(
            "the rows have {} cells, and this lists {}; with no header, list every column in "
            "its order, or call them column1, column2 and so on",
            names.size(), listed.size()),
        "columns");
  }
  throw InputError(fmt::format("the header has no column {}; {}{}", quote(missing->name),
                               suggest(missing->name, names),
                               std::ranges::any_of(listed, is_there)
                                   ? ""
                                   : R"( (if the first row is data, set "header": false))"),
                   "columns");
}

void refuse_other_forms(std::string_view row) {
  row = trim(row);
  if (!is_utf8(row) || row.find('\0') != std::string_view::npos)
    throw InputError(fmt::format(R"(the header {} is not UTF-8; set "encoding")", quote(row)));
  if (row.starts_with("{\"") || row.starts_with("[{") || row == "{" || row == "[")
    throw InputError(R"(this looks like JSON, not CSV; set "format": "jsonl")");
}

}  // namespace swell

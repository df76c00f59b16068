#include "deploy/monitor/text_table.hpp"

#include <algorithm>
#include <numeric>
#include <sstream>

namespace swell {
namespace {

size_t width_of(const std::string& text) {
  return static_cast<size_t>(
      std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; }));
}

std::string cut_to(std::string text, size_t width) {
  if (width_of(text) <= width) return text;
  size_t end = 0;
  for (size_t letters = 0; (text[end] & 0xc0) == 0x80 || ++letters < width;) ++end;
  return text.erase(end) + "…";
}

}  // namespace

std::string text_table(std::string_view alignment, const std::vector<TableRow>& rows,
                       size_t most_width) {
  if (rows.size() == 1) return "";
  constexpr size_t gap = 2;
  constexpr size_t narrowest = 6;
  std::vector<size_t> widths(alignment.size());
  for (const TableRow& row : rows) {
    for (size_t i = 0; i < row.size() - (row.size() < widths.size() ? 1 : 0); ++i)
      widths[i] = std::max(widths[i], width_of(row[i]));
  }
  const auto text_width = [&](const size_t& width) {
    const auto column = static_cast<size_t>(&width - widths.data());
    return alignment[column] == '<' && column + 1 < widths.size() ? width : 0;
  };
  while (std::accumulate(widths.begin(), widths.end(),
                         gap * (widths.size() - (widths.back() == 0 ? 2 : 1))) > most_width) {
    size_t& widest = *std::ranges::max_element(widths, {}, text_width);
    if (widest <= narrowest) break;
    --widest;
  }

  std::string text = "\n";
  for (const TableRow& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const bool runs_over = i + 1 == row.size() && row.size() < widths.size();
      const std::string cell = runs_over ? row[i] : cut_to(row[i], widths[i]);
      const std::string padding(runs_over ? 0 : widths[i] - width_of(cell), ' ');
      line += (alignment[i] == '<' ? cell + padding : padding + cell) + std::string(gap, ' ');
    }
    text += cut_to(line.erase(line.find_last_not_of(' ') + 1), most_width) + '\n';
  }
  return text;
}

std::string wrapped(const std::string& text, size_t most_width) {
  std::string lines;
  size_t width = 0;
  std::istringstream words(text);
  for (std::string word; words >> word; width += width_of(word) + 1) {
    word = cut_to(word, most_width);
    if (width + width_of(word) > most_width) width = 0;
    lines += (lines.empty() ? "" : width == 0 ? "\n" : " ") + word;
  }
  return lines + '\n';
}

}  // namespace swell

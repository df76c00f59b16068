#include "deploy/monitor/text_table.hpp"

#include <algorithm>

namespace swell {
namespace {

size_t width_of(const std::string& text) {
  return static_cast<size_t>(
      std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; }));
}

}  // namespace

std::string text_table(std::string_view alignment, const std::vector<TableRow>& rows) {
  if (rows.size() == 1) return "";
  std::vector<size_t> widths(alignment.size());
  for (const TableRow& row : rows) {
    for (size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text = "\n";
  for (const TableRow& row : rows) {
    for (size_t i = 0; i + 1 < row.size(); ++i) {
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      text += (alignment[i] == '<' ? row[i] + padding : padding + row[i]) + "  ";
    }
    text += row.back();
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace swell

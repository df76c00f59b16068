#include "format/text/format_choice.hpp"

#include <algorithm>

#include "format/bytes/characters.hpp"

namespace swell {

FormatChoice::FormatChoice(const ReadOptions& options)
    : known_(dynamic_cast<const RowFormat*>(options.format.get())),
      comment_(options.comment_mark()) {
  for (const FormatPtr& candidate : options.candidates) {
    if (const auto* format = dynamic_cast<const RowFormat*>(candidate.get()))
      candidates_.push_back(format);
  }
}

const RowFormat& FormatChoice::best_for(std::string_view start) const {
  if (known_) return *known_;
  std::string lines;  // Without the comments.
  for (size_t at = 0, end = 0; at < start.size(); at = end) {
    const std::string_view line = start.substr(at, (end = next_line(start, at)) - at);
    if (line[0] != comment_) lines += line;
  }
  lines.erase(0, lines.find_first_not_of(" \t\r\n"));
  return **std::ranges::max_element(
      candidates_, {}, [&](const RowFormat* format) { return format->resemblance(lines); });
}

}  // namespace swell

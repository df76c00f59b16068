// Tells from its first lines which format of text an input holds.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "format/text/row_format.hpp"

namespace swell {

// The format of one source: the one that the query gives, or else one of its candidates.
class FormatChoice {
 public:
  // The formats of `options` must outlive the choice.
  explicit FormatChoice(const ReadOptions& options);

  // Null until the query or settle() has said.
  const RowFormat* known() const { return known_; }
  const RowFormat& known_or_assumed() const { return known_ ? *known_ : *candidates_.front(); }
  // Every later split is read in this format.
  void settle(const RowFormat& format) { known_ = &format; }

  // The same, by the name of a candidate, unless the format is known.
  void settle(std::string_view name) {
    for (const RowFormat* format : candidates_) {
      if (!known_ && format->name() == name) known_ = format;
    }
  }

  // The known format, or else the first of the candidates that `start` resembles most.
  const RowFormat& best_for(std::string_view start) const;

 private:
  const RowFormat* known_;
  std::optional<char> comment_;
  std::vector<const RowFormat*> candidates_;
};

}  // namespace swell

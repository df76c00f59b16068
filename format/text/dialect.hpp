// What a RowFormat has found out about one split from its first lines.
#pragma once

#include <any>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace swell {

class RowFormat;

// A guess that could cost or change a value. The user is warned once of each kind.
struct Guess {
  std::string kind;
  std::string warning;
};

struct Dialect {
  const RowFormat* format = nullptr;
  uint64_t skip_lines = 0;  // The lines before the header, or before the first row.
  // More than line ends lies between the rows, as the brackets and commas of a JSON array do.
  bool spread = false;
  bool cr_ends_lines = false;  // Else a CR is text, unless the format has a splitter of its own.
  char delimiter = ',';        // Between cells. Inference takes it as a hint at the decimal mark.

  std::optional<char> comment = {};  // Starts the lines that are left out.
  std::vector<Guess> guesses = {};
  // Has no kind until the splitter makes it, at the first row that calls for one.
  std::shared_ptr<const Guess> late_guess = {};
  // The format's own keys as `swell check` prints them, each after ", ".
  std::string settings = {};
  std::string notes = {};  // Whole lines of comment for `swell check`.

  std::any details = {};  // For the format's own splitter, sampler and parser.
};

}  // namespace swell

// What a reader keeps for each split of a PushConnector, whose rows come interleaved.
#pragma once

#include <any>
#include <optional>
#include <string>

#include "format/text/dialect.hpp"

namespace swell {

struct SplitState {
  std::string name;
  bool is_generation = false;           // As in Split.
  std::optional<Dialect> dialect = {};  // Known once the split has a row.
  std::any parser_state = {};  // For the sampler or the parser. It is emptied between their passes.
};

}  // namespace swell

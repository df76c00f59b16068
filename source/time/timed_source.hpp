// Gives a source's rows their event times. It decides which rows are late, and emits watermarks.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "data/time_wait.hpp"
#include "engine/graph/scanner.hpp"
#include "source/time/event_time_spec.hpp"

namespace swell {

struct LateRows {
  size_t side_output;  // Where they go.
  bool are_read;       // If not, a warning says that they are left out.
  std::string source;  // Its name and its label, for that warning.
  std::string label;
};

// `scanner` has been opened.
std::unique_ptr<Source> make_timed_source(std::unique_ptr<Scanner> scanner,
                                          const EventTimeSpec& spec, LateRows late,
                                          std::optional<TimeWait> awaited);

}  // namespace swell

// What passes between `swell deploy` and the agent that it starts for each node, over the standard
// streams of ssh or srun.
//
//   input    Orders. Its end aborts the node.
//   output   `rows_mark`, since a login may print anything, and then the node's rows.
//   errors   Log lines, and reports: lines of JSON after `report_mark`.
#pragma once

#include <nlohmann/json.hpp>

#include "deploy/query/cluster.hpp"

namespace swell {

inline constexpr std::string_view rows_mark = "\x1eswell rows\n";
inline constexpr std::string_view report_mark = "\x1eswell ";

// Input that may be on its way and not yet reported as taken, so that orders are never held up.
inline constexpr size_t input_window = size_t{1} << 20;

struct Order {
  enum class Kind : char {
    job = 'j',  // The first.
    input = 'i',
    end_of_input = 'e',
    signal = 's',          // Its number.
    signal_to_come = 'c',  // Likewise. It waits for the input to be taken.
    beat = 'b',            // A time, to be echoed.
  };

  Kind kind;
  std::string body = {};

  std::string encode() const;
  // Takes one from the front of `bytes`, if a whole one is there.
  static std::optional<Order> take(std::string& bytes);
};

// All that a node needs. It holds the secret and the key, which so never reach the host's disk.
struct Job {
  std::string query_file;  // For messages.
  Json query;
  Cluster cluster;
  uint32_t node = 0;
  Duration longest_silence = {};
  int log_level = 0;
  bool shows_progress = false;

  std::string encode() const;
  static Job decode(const std::string& bytes);
};

}  // namespace swell

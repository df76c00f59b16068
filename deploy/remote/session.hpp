// What passes between `swell deploy` and the agent that it starts for each node, over the standard
// streams of ssh or srun.
//
//   input    Orders. Its end aborts the node.
//   output   `rows_mark`, since a login may print anything, and then the node's rows.
//   errors   Log lines, and reports: lines of JSON after `report_mark`.
#pragma once

#include <nlohmann/json.hpp>

#include "deploy/cluster/cluster.hpp"

namespace swell {

inline constexpr std::string_view rows_mark = "\x1eswell rows\n";
inline constexpr std::string_view report_mark = "\x1eswell ";

// The most input bytes that may be sent and not yet reported as taken. The agent can buffer that
// much, so input never holds up an order.
inline constexpr size_t max_input_in_flight = size_t{1} << 20;

struct Order {
  enum class Kind : char {
    job = 'j',  // Always the first order.
    input = 'i',
    end_of_input = 'e',
    signal = 's',          // The body is the signal's number.
    signal_to_come = 'c',  // A signal to deliver once the input has been taken.
    beat = 'b',            // A heartbeat, whose body is a time to be echoed.
  };

  Kind kind;
  std::string body = {};

  std::string encode() const;
  // Removes one order from the front of `bytes`, if a whole one is there.
  static std::optional<Order> take(std::string& bytes);
};

// Everything that a node needs to run. It carries the secret and the TLS key, so that neither is
// written to the host's disk.
struct Job {
  std::string query_file;  // For messages.
  Json query;
  Cluster cluster;
  uint32_t node = 0;
  Duration longest_silence = {};
  int log_level = 0;
  bool shows_progress = false;
  uint64_t restarts = 0;

  std::string encode() const;
  static Job decode(const std::string& bytes);
};

}  // namespace swell

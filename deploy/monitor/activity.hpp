// What a query's nodes did between two snapshots, and what is holding it back.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "plan/settings/document.hpp"

namespace swell {

// Shares are of the time between the snapshots, and rates are for a second.
struct NodeActivity {
  std::string name;
  std::string state = {};  // The node's state, or a description of its trouble.
  double cores = 0;
  double rss_mb = 0;
  std::string wait = {};
  std::string queues = {};
  std::string busiest_thread = {};  // None if the node did not answer.
  double busy = 0;
  bool is_bottleneck = false;
};

struct PartActivity {
  std::string name;
  std::string node;
  double rate_in;  // Negative for a source, as the next is for a sink.
  double rate_out;
  uint64_t rows;
  uint64_t bad;
  std::string kind = {};
  double busy = 0;                // Over 1 if several workers run it.
  Json figures = Json::object();  // The figures that are not rates, as the stats have them.
  bool is_bottleneck = false;
};

struct LinkActivity {
  std::string from;
  std::string to;
  std::string stream = {};
  std::string transport = {};
  double byte_rate = 0;
  double frame_rate = 0;
  double credit_stall = 0;
  double write_stall = 0;
  uint64_t reconnects = 0;
  bool is_bottleneck = false;
  bool is_held = false;  // Its frames wait for what comes after it.
};

struct Activity {
  std::string query;
  std::vector<NodeActivity> nodes;
  std::vector<PartActivity> parts;
  std::vector<LinkActivity> links;
  Json checkpoints = {};
};

// Both are the results of a survey.
Activity activity_between(std::span<const Json> before, std::span<const Json> after);

// Marks one node or link, or none if the query is keeping up. Of a node it also marks the part that
// takes the most time.
void mark_bottleneck(Activity& activity);

// One sentence, which names a node that is lost, or the bottleneck, or the busiest part.
std::string verdict_on(const Activity& activity);

// As `swell top --json` prints it.
Json to_json(const Activity& activity);

}  // namespace swell

// The commands of `swell`. Each returns its exit status, or throws UsageError.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "deploy/launch/ending.hpp"
#include "plan/logical/logical_plan.hpp"
#include "query/read/query.hpp"

namespace swell {

// An empty string is an option that was not given.
struct Arguments {
  std::string query;
  std::string experiment;
  std::string out;
  std::vector<std::string> overrides;
  std::string cluster;
  std::string node;
  std::string stats;
  std::string address;
  bool quiet = false;
  bool calibrate = false;
  std::string via = {};
  std::string render = {};
  std::string image = {};
  std::string listen = {};
  size_t port_offset = 0;
  bool once = false;
  bool json = false;
  std::string schema = {};
  std::string function = {};
  std::string sql = {};  // In place of a query's file.
  std::string format = {};
  std::string state = {};
  std::vector<std::string> drop_state = {};
  std::vector<std::string> parameters = {};
  std::string ui = {};
  std::vector<std::string> ui_hosts = {};
  int pid = 0;  // The process of the run that top is to watch.

  struct Predict {
    std::string stats;
    std::string profile;
    std::optional<double> seconds;
    std::optional<double> ghz;
    std::optional<double> stalled;
    std::optional<double> joules;
    std::vector<double> clocks;
  } predict = {};
};

int run_command(const Arguments& arguments);
int check_command(const Arguments& arguments);
int node_command(const Arguments& arguments);
int deploy_command(const Arguments& arguments);
int state_command(const Arguments& arguments);
int top_command(const Arguments& arguments);
int bench_command(const Arguments& arguments);
int info_command(const Arguments& arguments);
int predict_command(const Arguments& arguments);
int schema_command(const Arguments& arguments);
int functions_command(const Arguments& arguments);

// The query that the command names, as its options change it. Throws UsageError.
Document query_of(const Arguments& arguments);
// Prints the plan, as `swell check` does.
int print_plan(const LogicalPlan& plan, const Arguments& arguments);

// Writes a command's answer to standard output, and gives its exit status.
int print_result(const std::string& text);

}  // namespace swell

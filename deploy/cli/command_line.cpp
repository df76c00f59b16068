#include "deploy/cli/command_line.hpp"

#include <sys/prctl.h>

#include <climits>
#include <csignal>

#include <CLI/CLI.hpp>

#include "data/suggestion.hpp"
#include "deploy/cli/commands.hpp"
#include "deploy/cli/completion.hpp"
#include "deploy/remote/agent.hpp"
#include "plan/settings/document.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

// CLI11 would only say that something is missing or left over.
void refuse_unknown_word(const CLI::App& app) {
  const auto chosen = app.get_subcommands();
  const std::vector<std::string> left = app.remaining(true);
  if (left.empty()) return;
  if (!chosen.empty() && !app.remaining().empty()) {
    throw UsageError("unexpected " + quote(left[0]) + "; options come after the command");
  }
  std::vector<std::string> valid;
  for (const CLI::App* command : app.get_subcommands(nullptr)) {
    if (chosen.empty() && !command->get_group().empty()) valid.push_back(command->get_name());
  }
  for (const CLI::Option* option : (chosen.empty() ? &app : chosen[0])->get_options()) {
    if (option->nonpositional() && !option->get_group().empty())
      valid.push_back(option->get_name());
  }
  throw UsageError("unexpected " + quote(left[0]) + "; " + suggest(left[0], valid));
}

}  // namespace

int run_command_line(int argc, char** argv) {
  Arguments arguments;
  const std::vector<std::string> levels{"debug", "info", "warn", "error"};  // By LogLevel.
  std::string level;
  CLI::App app("Swell runs stream queries on one machine or a few.", "swell");
  app.set_version_flag("--version", "swell " SWELL_VERSION);
  app.require_subcommand(1);
  auto* run = app.add_subcommand("run", "Run a query on this machine, a process for each node");
  auto* sql = app.add_subcommand("sql", "Run the text of an SQL script");
  auto* check = app.add_subcommand("check", "Validate a query and print its plan");
  auto* node = app.add_subcommand("node", "Run one node of a query on a cluster");
  auto* deploy = app.add_subcommand(
      "deploy",
      "Run a query on a cluster, or write the files that systemd or Kubernetes runs it from");
  auto* top = app.add_subcommand("top", "Watch a query that is running here or on a cluster");
  auto* state = app.add_subcommand("state", "Describe the last checkpoint in a folder");
  auto* agent = app.add_subcommand("agent", "What deploy runs on each host")->group("");
  auto* bench =
      app.add_subcommand("bench", "Run a query over a grid of settings, and write a report");
  auto* info = app.add_subcommand(
      "info", "Describe this machine: its cores, counters, clocks and transports");

  auto* predict =
      app.add_subcommand("predict", "Predict the time and energy of a run at other clocks");
  auto* schema = app.add_subcommand("schema", "Print the JSON Schema of a kind of file");
  auto* functions =
      app.add_subcommand("functions", "List the functions of expressions, with examples");
  const CLI::Validator not_empty(
      [](const std::string& text) { return text.empty() ? "it is empty" : ""; }, "");
  const auto add = [&](CLI::App* command, const char* name, std::string& value, const char* type,
                       const char* help) {
    return command->add_option(name, value, help)->type_name(type)->check(not_empty);
  };
  add(bench, "EXPERIMENT", arguments.experiment, "", "The experiment file")->required();
  add(bench, "--out", arguments.out, "DIR", "Where the results go, or are resumed from")
      ->required();
  add(sql, "TEXT", arguments.sql, "", "The script")->required();
  for (CLI::App* command : {run, check, node, deploy})
    add(command, "QUERY", arguments.query, "", "The query file, of JSON or SQL")->required();
  for (CLI::App* command : {run, sql, node, deploy}) {
    add(command, "--format", arguments.format, "FORMAT", "How a bare SELECT is printed")
        ->check(CLI::IsMember({"jsonl", "csv", "table", "parquet", "arrow"}));
  }
  for (CLI::App* command : {run, sql, check, node, deploy, bench}) {
    command->add_option("--set", arguments.overrides, "Change a key of the query; null removes it")
        ->type_name("PATH=VALUE")
        ->allow_extra_args(false);
  }
  for (CLI::App* command : {run, sql, check, node, deploy}) {
    add(command, "--state", arguments.state, "DIR",
        "Keep checkpoints there, and go on from the last");
    command
        ->add_option("--param", arguments.parameters,
                     "Give $NAME a value; NAME:TYPE=VALUE says its type")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    command
        ->add_option("--drop-state", arguments.drop_state, "Start without that part's saved state")
        ->type_name("NAME")
        ->allow_extra_args(false);
  }
  add(state, "DIR", arguments.state, "", "The checkpoint folder")->required();
  state->add_flag("--json", arguments.json, "Print it as JSON");
  add(predict, "STATS", arguments.predict.stats, "", "What --stats wrote for the run");
  add(predict, "--profile", arguments.predict.profile, "FILE", "The processor profile, for energy");
  predict->add_option("--seconds", arguments.predict.seconds,
                      "Without STATS: how long the work took");
  predict->add_option("--ghz", arguments.predict.ghz, "The clock at which it ran");
  predict->add_option("--stalled", arguments.predict.stalled,
                      "Without STATS: the share of its cycles that stalled");
  predict->add_option("--joules", arguments.predict.joules,
                      "Without STATS: the energy that it took");
  predict->add_option("--at", arguments.predict.clocks, "The clocks to predict, in GHz")
      ->delimiter(',')
      ->allow_extra_args(false);
  predict->add_flag("--json", arguments.json, "Print it as JSON");
  add(check, "--cluster", arguments.cluster, "FILE", "A cluster file to check with it");
  check->add_flag("--json", arguments.json, "Print the plan as JSON");
  add(schema, "KIND", arguments.schema, "", "The kind of file")
      ->required()
      ->check(CLI::IsMember({"query", "cluster", "experiment"}));
  add(functions, "NAME", arguments.function, "", "List only those whose names hold this");
  add(info, "--address", arguments.address, "IP", "Try them on this address of the machine");
  info->add_flag("--calibrate", arguments.calibrate,
                 "First measure what queues cost and, if it can, the power at each clock");
  for (CLI::App* command : {node, deploy})
    add(command, "--cluster", arguments.cluster, "FILE", "The cluster file")->required();
  add(node, "--listen", arguments.listen, "HOST",
      "Listen there, in place of the host that others call");
  top->add_flag("--once", arguments.once, "Print one second's figures, and end");
  top->add_flag("--json", arguments.json, "Print a line of JSON each second");
  auto* watched = add(top, "--cluster", arguments.cluster, "FILE", "The cluster file");
  top->add_option("PID", arguments.pid, "The process of a run on this host, if there are several")
      ->type_name("")
      ->check(CLI::Range(1, INT_MAX).description(""))
      ->excludes(watched);
  for (CLI::App* command : {run, sql, deploy, top}) {
    auto* ui = add(command, "--ui", arguments.ui, "ADDRESS",
                   "Serve a page to watch it on, such as at 127.0.0.1:8080");
    command
        ->add_option("--ui-host", arguments.ui_hosts,
                     "A further name by which browsers may call the page")
        ->type_name("NAME")
        ->allow_extra_args(false)
        ->needs(ui);
  }
  top->get_option("--ui")->excludes("--once", "--json");
  for (CLI::App* command : {deploy, bench})
    add(command, "--via", arguments.via, "WAY", "How to reach the hosts")
        ->check(CLI::IsMember({"ssh", "slurm"}));
  add(bench, "--cluster", arguments.cluster, "FILE", "Run on this cluster")->needs("--via");
  bench->get_option("--via")->needs("--cluster");
  deploy->add_option("--port-offset", arguments.port_offset, "Add this to each port of the nodes")
      ->type_name("N")
      ->check(CLI::Range(0, 65535).description(""))
      ->needs("--via");
  top->add_option("--port-offset", arguments.port_offset, "The one that it was deployed with")
      ->needs(watched)
      ->type_name("N")
      ->check(CLI::Range(0, 65535).description(""));
  auto* render = add(deploy, "--render", arguments.render, "SYSTEM", "Write files for that system")
                     ->check(CLI::IsMember({"systemd", "kubernetes"}));
  render->needs(add(deploy, "--out", arguments.out, "DIR", "Where they go")->needs(render));
  add(deploy, "--image", arguments.image, "NAME", "The pods' image (swell:" SWELL_VERSION ")")
      ->needs(render);
  add(node, "--name", arguments.node, "NODE", "The node to run")->required();
  for (CLI::App* command : {run, sql, node, deploy, bench}) {
    if (command != bench)
      add(command, "--stats", arguments.stats, "FILE", "Write the run's figures there, as JSON");
    command->add_flag("--quiet", arguments.quiet, "Print only warnings and errors");
    add(command, "--log-level", level, "LEVEL", "The least level to print (info)")
        ->check(CLI::IsMember(levels));
  }

  render->excludes("--via", "--stats", "--ui");
  // For Python, whose queries on several nodes must not outlive it.
  for (CLI::App* command : {run, sql})
    command->add_flag_callback("--ends-with-parent", [] { prctl(PR_SET_PDEATHSIG, SIGTERM); })
        ->group("");
  // Its words are the user's unfinished ones, so they are not parsed.
  if (const std::vector<std::string> words(argv, argv + argc); argc > 1 && words[1] == "complete")
    return print_result(complete(app, std::span(words).subspan(2)));
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    refuse_unknown_word(app);
    throw UsageError(std::string(error.what()) + "; see swell --help");
  }
  if (level.empty()) level = arguments.quiet ? "warn" : "info";
  set_log_level(LogLevel(std::ranges::find(levels, level) - levels.begin()));
  arguments.quiet |= log_level() > LogLevel::info;
  if (*deploy) return deploy_command(arguments);
  if (*state) return state_command(arguments);
  if (*top) return top_command(arguments);
  if (*agent) return run_agent();
  if (*bench) return bench_command(arguments);
  if (*schema) return schema_command(arguments);
  if (*functions) return functions_command(arguments);
  if (*predict) return predict_command(arguments);
  if (*info) return info_command(arguments);
  return (*run || *sql ? run_command : *check ? check_command : node_command)(arguments);
}

}  // namespace swell

// swell deploy
#include "deploy/cli/reported_run.hpp"
#include "deploy/launch/listeners.hpp"
#include "deploy/remote/deployment.hpp"
#include "deploy/render/kubernetes.hpp"
#include "deploy/render/systemd.hpp"
#include "plan/explain/dry_run.hpp"
#include "plan/settings/files.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

namespace fs = std::filesystem;

void write_all(const Rendered& rendered, const fs::path& folder, const Arguments& arguments,
               const LogicalPlan& plan) {
  std::vector<fs::path> used = files_of_cluster(arguments.cluster);
  used.emplace_back(arguments.query);
  for (const PlanNode& node : plan.nodes)
    used.insert(used.end(), node.files().begin(), node.files().end());
  for (const RenderedFile& file : rendered.files) {
    if (std::ranges::any_of(
            used, [&](const fs::path& other) { return is_same_file(folder / file.name, other); })) {
      throw UsageError("--out: it would write over " + (folder / file.name).string() +
                       "; choose another folder");
    }
  }
  std::error_code error;
  create_directories(folder, error);
  if (error) throw UsageError("--out: cannot write in " + folder.string() + ": " + error.message());
  for (const RenderedFile& file : rendered.files)
    (file.is_secret ? replace_secret_file : replace_file)(folder / file.name, file.text);
  log_info("wrote {} files in {}; {}", rendered.files.size(), folder.string(), rendered.next_steps);
}

int render(const Arguments& arguments) {
  if (!arguments.image.empty() && arguments.render != "kubernetes")
    throw UsageError("--image is only for --render kubernetes");
  const Document query = query_of(arguments);
  const LogicalPlan plan = read_and_warn(query);
  if (plan.is_explained) throw UsageError("the script only explains its query; leave out EXPLAIN");
  if (plan.uses("/dev/stdin"))
    throw UsageError(
        "a service has no standard input; use a `socket` source, or a file with `follow`");
  try {
    dry_run(plan, Catalog(plan).workers(), [](NodeId) { return true; });
  } catch (const Failed& error) {  // Not a refusal, since the files there may differ.
    log_warning("with the inputs on this machine, the query would fail: {}", error.what());
  }
  const Document cluster(arguments.cluster);
  const fs::path folder = fs::weakly_canonical(fs::absolute(arguments.out));
  write_all(
      arguments.render == "systemd"
          ? render_systemd(query, plan, read_cluster(cluster, plan.node_names), folder)
          : render_kubernetes(query, plan, cluster,
                              arguments.image.empty() ? "swell:" SWELL_VERSION : arguments.image),
      folder, arguments, plan);
  return exit_done;
}

}  // namespace

int deploy_command(const Arguments& arguments) {
  if (!arguments.render.empty()) return render(arguments);
  if (arguments.via.empty())
    throw UsageError("deploy needs --via ssh|slurm, or --render systemd|kubernetes with --out");
  std::optional<Document> query;
  return run_and_report(arguments, query, [&](const LogicalPlan& plan, Watchers& watchers) {
    Access access = read_access(arguments.via, Document(arguments.cluster), plan);
    for (NodeId node = 0; node < plan.node_names.size(); ++node)
      access.cluster.metrics[node] = metrics_address(access.cluster, plan, node);
    access.cluster.shift_ports(arguments.port_offset);
    return run_remotely(access, *query, plan, watchers);
  });
}

}  // namespace swell

#include "deploy/render/systemd.hpp"

#include <pwd.h>

#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "data/suggestion.hpp"
#include "query/parts/file_uses.hpp"

namespace swell {
namespace {

// For the rest of a line, in which only specifiers are expanded.
std::string unexpanded(const std::string& text) {
  std::string escaped;
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < ' ') throw UsageError("a unit cannot hold " + quote(text));
    escaped.append(c == '%' ? 2 : 1, c);
  }
  return escaped;
}

// For a command line, in which variables and escapes are too.
std::string word(const std::string& text) {
  std::string escaped;
  for (const char c : unexpanded(text)) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped.append(c == '$' ? 2 : 1, c);
  }
  return '"' + escaped + '"';
}

// systemd takes no odd character in the name of a program.
std::string program() {
  const std::string path = std::filesystem::read_symlink("/proc/self/exe");
  return (path.find_first_of("\"'\\$*?[") == std::string::npos ? "" : "/usr/bin/env ") + word(path);
}

std::string user() {
  if (const char* behind_sudo = std::getenv("SUDO_USER")) return behind_sudo;
  const passwd* entry = getpwuid(getuid());
  return entry ? entry->pw_name : std::to_string(getuid());
}

std::string unit_for(const LogicalPlan& plan, const Cluster& cluster, NodeId node,
                     const std::filesystem::path& folder) {
  std::string credentials;
  for (const RenderedFile& file : credentials_of(cluster)) {
    if (file.is_secret)
      credentials +=
          fmt::format("LoadCredential={}:{}\n", file.name, unexpanded(folder / file.name));
  }
  return fmt::format(
      R"([Unit]
Description=Swell node {}
Wants=network-online.target
After=network-online.target
{}

[Service]
Type=exec
User={}
ExecStart={} node {} --cluster {} {}
{}# When one node ends, all do. They wait until the last has gone, and then form the query again.
Restart={}
RestartSec=3
LimitNOFILE=65536
LimitMEMLOCK=infinity
NoNewPrivileges=yes

[Install]
WantedBy=multi-user.target
)",
      label_of(plan, node),
      plan.live ? "StartLimitIntervalSec=0" : "StartLimitIntervalSec=1h\nStartLimitBurst=7",
      unexpanded(user()), program(), word(folder / "query.json"), word(folder / "cluster.json"),
      word("--name=" + plan.node_names[node]), credentials,
      plan.live ? "always" : "on-failure\nRestartPreventExitStatus=130 143");
}

}  // namespace

Rendered render_systemd(const Document& query, const LogicalPlan& plan, const Cluster& cluster,
                        const std::filesystem::path& folder) {
  Json root = query.root();
  root["name"] = plan.name;
  for (const FileUse& use : file_uses(plan)) use.move_to(use.here, root);
  move_checkpoints(plan, root);
  Rendered rendered{credentials_of(cluster),
                    "copy the folder to the same place on each host, and there run `systemctl "
                    "enable --now` on the path of that host's unit"};
  if (folder.string().starts_with("/home/")) {
    rendered.next_steps +=
        "; systemd cannot load a unit at boot from a /home that is a file system of its own, so "
        "prefer a folder under /etc/swell";
  }
  rendered.files.push_back({"query.json", json_file(root)});
  rendered.files.push_back({"cluster.json", cluster_file(cluster, "")});
  for (NodeId node = 0; node < plan.node_names.size(); ++node) {
    rendered.files.push_back(
        {label_of(plan, node) + ".service", unit_for(plan, cluster, node, folder)});
  }
  return rendered;
}

}  // namespace swell

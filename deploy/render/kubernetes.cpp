#include "deploy/render/kubernetes.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <openssl/evp.h>

#include "client/s3/s3_path.hpp"
#include "deploy/launch/listeners.hpp"
#include "deploy/render/yaml.hpp"
#include "plan/planner/planner.hpp"
#include "query/parts/file_uses.hpp"
#include "transport/core/sha256.hpp"

namespace swell {
namespace {

constexpr uint16_t usual_port = 7400;
constexpr uint16_t usual_metrics_port = 9400;
constexpr size_t max_config_bytes = 1'000'000;
constexpr size_t max_annotation_bytes = 250'000;
constexpr int user_id = 65532;  // As in the Containerfile.
constexpr const char* config_folder = "/etc/swell/config";
constexpr const char* secret_folder = "/etc/swell/secret";
constexpr const char* data_folder = "/data";

std::string base64(const std::string& bytes) {
  std::string text(4 * ((bytes.size() + 2) / 3) + 1, '\0');
  text.resize(static_cast<size_t>(EVP_EncodeBlock(reinterpret_cast<uint8_t*>(text.data()),
                                                  reinterpret_cast<const uint8_t*>(bytes.data()),
                                                  static_cast<int>(bytes.size()))));
  return text;
}

// Kubernetes expands $(NAME) in a container's arguments.
std::string literal(const std::string& text) {
  std::string escaped;
  for (const char c : text) escaped.append(c == '$' ? 2 : 1, c);
  return escaped;
}

Json list_of(const Json& item) { return Json::array({item}); }

class Manifests {
 public:
  Manifests(const LogicalPlan& plan, const Cluster& cluster, std::string image,
            std::string config_hash)
      : plan_(plan),
        links_(expected_links(plan)),
        cluster_(cluster),
        image_(std::move(image)),
        config_hash_(std::move(config_hash)) {}

  Json object(const char* api, const char* kind, std::optional<NodeId> node, const char* key,
              const Json& content) const {
    return {{"apiVersion", api},
            {"kind", kind},
            {"metadata",
             {{"name", node ? label_of(plan_, *node) : label_of(plan_)}, {"labels", labels(node)}}},
            {key, content}};
  }

  // Its name leads to the pod before that is ready, which it is only once the others have called.
  Json service(NodeId node) const {
    Json ports = Json::array();
    for (const Json& port : ports_of(node))
      ports.push_back({{"name", port["name"]}, {"port", port["containerPort"]}});
    return object("v1", "Service", node, "spec",
                  {{"clusterIP", "None"},
                   {"publishNotReadyAddresses", true},
                   {"selector", pod_labels(node)},
                   {"ports", ports}});
  }

  Json claim(NodeId node) const {
    return object("v1", "PersistentVolumeClaim", node, "spec",
                  {{"accessModes", list_of("ReadWriteOnce")},
                   {"resources", {{"requests", {{"storage", "10Gi"}}}}}});
  }

  Json workload(NodeId node, bool has_files) const {
    const Json annotations = {
        {"prometheus.io/scrape", "true"},
        {"prometheus.io/port", std::to_string(cluster_.metrics[node]->port)},
        {"swell/config-sha256", config_hash_}};  // So that a new query replaces every pod.
    const Json pod = {{"metadata", {{"labels", pod_labels(node)}, {"annotations", annotations}}},
                      {"spec", pod_spec(node, has_files)}};
    if (!plan_.live) {
      Json job = object("batch/v1", "Job", node, "spec", {{"backoffLimit", 6}, {"template", pod}});
      job["metadata"]["name"] = label_of(plan_, node) + "-" + run_id();
      return job;
    }
    return object("apps/v1", "Deployment", node, "spec",
                  {{"replicas", 1},
                   {"strategy", {{"type", "Recreate"}}},
                   {"selector", {{"matchLabels", labels(node)}}},
                   {"template", pod}});
  }

 private:
  Json labels(std::optional<NodeId> node) const {
    Json labels = {{"app.kubernetes.io/name", "swell"},
                   {"app.kubernetes.io/instance", label_of(plan_)}};
    if (node) labels["app.kubernetes.io/component"] = label_of(plan_, *node);
    return labels;
  }

  // A Job cannot be changed, so a bounded query gets new ones whenever its pods would differ.
  std::string run_id() const { return sha256_text(config_hash_ + image_).substr(0, 8); }

  Json pod_labels(NodeId node) const {
    Json all = labels(node);
    if (!plan_.live) all["swell/run"] = run_id();
    return all;
  }

  Json ports_of(NodeId node) const {
    return Json::array({{{"name", "swell"}, {"containerPort", cluster_.nodes[node].address.port}},
                        {{"name", "metrics"}, {"containerPort", cluster_.metrics[node]->port}}});
  }

  Json pod_spec(NodeId node, bool has_files) const {
    Json volumes =
        Json::array({{{"name", "config"}, {"configMap", {{"name", label_of(plan_)}}}},
                     {{"name", "secret"},
                      {"secret", {{"secretName", label_of(plan_)}, {"defaultMode", 0440}}}}});
    Json own = container(node);
    if (has_files) {
      volumes.push_back(
          {{"name", "data"}, {"persistentVolumeClaim", {{"claimName", label_of(plan_, node)}}}});
      own["volumeMounts"].push_back({{"name", "data"}, {"mountPath", data_folder}});
    }
    return {{"restartPolicy", plan_.live ? "Always" : "OnFailure"},
            {"automountServiceAccountToken", false},
            {"securityContext",
             {{"runAsNonRoot", true},
              {"runAsUser", user_id},
              {"fsGroup", user_id},
              {"seccompProfile", {{"type", "RuntimeDefault"}}}}},
            {"containers", list_of(own)},
            {"volumes", volumes}};
  }

  Json container(NodeId node) const {
    const auto probe = [](const char* path) {
      return Json{{"httpGet", {{"path", path}, {"port", "metrics"}}},
                  {"periodSeconds", 5},
                  {"timeoutSeconds", 3},
                  {"failureThreshold", 6}};
    };
    Json resources = {
        {"requests",
         {{"cpu", fmt::format("{:.0f}m", 1000 * *cluster_.cores[node])}, {"memory", "256Mi"}}},
        {"limits", {{"memory", fmt::format("{}Mi", memory_mib(node))}}}};
    return {
        {"name", "swell"},
        {"image", image_},
        {"args",
         {"node", fmt::format("{}/query.json", config_folder),
          fmt::format("--cluster={}/cluster.json", config_folder),
          literal("--name=" + plan_.node_names[node]), "--listen=$(POD_IP)"}},
        {"env", list_of({{"name", "POD_IP"},
                         {"valueFrom", {{"fieldRef", {{"fieldPath", "status.podIP"}}}}}})},
        {"ports", ports_of(node)},
        {"livenessProbe", probe("/healthz")},
        {"readinessProbe", probe("/readyz")},
        {"resources", resources},
        {"securityContext",
         {{"allowPrivilegeEscalation", false},
          {"readOnlyRootFilesystem", true},
          {"capabilities", {{"drop", list_of("ALL")}}}}},
        {"volumeMounts",
         Json::array({{{"name", "config"}, {"mountPath", config_folder}, {"readOnly", true}},
                      {{"name", "secret"}, {"mountPath", secret_folder}, {"readOnly", true}}})}};
  }

  // Room for its state at its peak, for its links' frames twice over, and for samples, lanes and
  // long rows.
  size_t memory_mib(NodeId node) const {
    const auto links = std::ranges::count_if(
        links_, [node](const Link& link) { return link.from == node || link.to == node; });
    const LinkOptions& link = plan_.runtime.transport.link;
    const size_t state_mib = plan_.runtime.options[node].state_limit >> 20;
    return 512 + state_mib + state_mib / 4 +
           (2 * static_cast<size_t>(links) * link.buffers * link.frame_bytes >> 20);
  }

  const LogicalPlan& plan_;
  std::vector<Link> links_;
  const Cluster& cluster_;
  std::string image_;
  std::string config_hash_;
};

// A new volume has no folders for an output to go in.
std::filesystem::path on_volume(const FileUse& use) {
  std::filesystem::path path = ("/" / use.written).lexically_normal();
  if (path.string().starts_with("/data/")) return path;
  std::string name = path.relative_path().string();
  if (use.is_sink) std::ranges::replace(name, '/', '-');
  return std::filesystem::path(data_folder) / name;
}

Cluster in_pods(const Document& file, const LogicalPlan& plan) {
  Cluster cluster = read_cluster(file, plan.node_names, [](size_t index, size_t) {
    return Address{std::to_string(index), usual_port};
  });
  if (cluster.secret.empty())
    Setting(file)["secret_file"].refuse("this key is required, since pods are not on loopback");
  // Longer than Kubernetes ever waits to restart a pod, so that pods which are out of step meet.
  if (!Setting(file)["connect_timeout"]) cluster.connect_timeout = std::chrono::minutes(6);
  for (NodeId node = 0; node < cluster.nodes.size(); ++node) {
    cluster.nodes[node].address.host = label_of(plan, node);
    if (!cluster.listen[node].empty())
      Setting(file)["nodes"][cluster.nodes[node].name]["listen"].refuse(
          "a pod listens at its own address; leave this out");
    // A pod sees all of its host's cores, and can count only on those that it requests.
    const auto workers = plan.runtime.options[node].workers;
    if (!cluster.cores[node]) cluster.cores[node] = workers ? static_cast<double>(*workers) : 0.5;
    cluster.metrics[node] = Address{
        "0.0.0.0",
        metrics_address(cluster, plan, node).value_or(Address{"", usual_metrics_port}).port};
  }
  return cluster;
}

}  // namespace

Rendered render_kubernetes(const Document& query, const LogicalPlan& plan,
                           const Document& cluster_file, const std::string& image) {
  if (plan.runtime.transport.name == "shm" && plan.node_names.size() > 1)
    throw UsageError("pods cannot share memory; set runtime.transport to auto or tcp");
  const Cluster cluster = in_pods(cluster_file, plan);
  Rendered rendered;
  Json root = query.root();
  root["name"] = plan.name;
  move_checkpoints(plan, root, std::filesystem::path(data_folder) / "checkpoints");
  std::vector<bool> has_files(plan.node_names.size(),
                              plan.runtime.checkpoint && !is_s3(plan.runtime.checkpoint->path));
  for (const FileUse& use : file_uses(plan)) {
    const std::filesystem::path path = on_volume(use);
    use.move_to(path, root);
    has_files[use.node] = true;
    rendered.next_steps +=
        fmt::format("; '{}' {} {} on the volume {}", use.part, use.is_sink ? "writes" : "reads",
                    path.string(), label_of(plan, use.node));
  }
  const Json config = {{"query.json", json_file(root)},
                       {"cluster.json", swell::cluster_file(cluster, secret_folder)}};
  if (config.dump().size() > max_config_bytes)
    throw UsageError("the query is past the limit of 1 MB on a ConfigMap");
  // Plain `kubectl apply` copies each object into an annotation, which has a lower limit.
  const bool is_large = config.dump().size() > max_annotation_bytes;
  rendered.next_steps.insert(
      0,
      fmt::format(
          "build the image {} from the Containerfile, and run `kubectl apply {}-f` on the folder",
          image, is_large ? "--server-side " : ""));

  Json secrets;
  for (const RenderedFile& file : credentials_of(cluster)) secrets[file.name] = base64(file.text);

  const Manifests manifests(plan, cluster, image, sha256_text(config.dump()));
  std::vector<Json> objects{manifests.object("v1", "ConfigMap", {}, "data", config)};
  for (NodeId node = 0; node < plan.node_names.size(); ++node) {
    if (has_files[node]) objects.push_back(manifests.claim(node));
    objects.push_back(manifests.service(node));
    objects.push_back(manifests.workload(node, has_files[node]));
  }
  rendered.files = {
      {label_of(plan) + "-secret.yaml",
       yaml_of(std::array{manifests.object("v1", "Secret", {}, "data", secrets)}), true},
      {label_of(plan) + ".yaml", yaml_of(objects)}};
  return rendered;
}

}  // namespace swell

#include "deploy/monitor/endpoint.hpp"

#include <nlohmann/json.hpp>

#include "deploy/monitor/http_server.hpp"
#include "deploy/monitor/prometheus.hpp"

namespace swell {
namespace {

Reply reply_to(const std::string& path, std::vector<Json> snapshots) {
  if (path == "/metrics") {
    std::erase_if(snapshots, [](const Json& snapshot) { return snapshot.contains("trouble"); });
    return {200, prometheus_text(snapshots), "text/plain; version=0.0.4; charset=utf-8"};
  }
  for (const Json& snapshot : snapshots) {
    const std::string state = snapshot.value("state", "unreachable");
    const bool well =
        path == "/readyz" ? state == "running" : state != "failed" && state != "unreachable";
    if (!well) return {503, state + "\n"};
  }
  return {200, "ok\n"};
}

}  // namespace

Descriptor listen_for_metrics(Address address) try {
  return listen_at(address);
} catch (const std::runtime_error& error) {
  throw std::runtime_error(std::string("metrics: ") + error.what());
}

bool answer_for_metrics(const std::string& path, const TakeSnapshots& take,
                        const Respond& respond) {
  if (path != "/metrics" && path != "/healthz" && path != "/readyz") return false;
  take({}, [path, respond](std::vector<Json> snapshots) {
    respond(reply_to(path, std::move(snapshots)));
  });
  return true;
}

void serve_metrics(ControlLoop& loop, Descriptor listener, TakeSnapshots take) {
  serve_http(loop, std::move(listener),
             [take = std::move(take)](const Request& request, const Respond& respond) {
               if (!answer_for_metrics(request.path, take, respond))
                 respond({404, "try /metrics, /healthz or /readyz\n"});
             });
}

}  // namespace swell

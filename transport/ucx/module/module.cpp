// The entry point of swell-ucx.so.

#include <cstdlib>

#include <fmt/format.h>

#include "transport/ucx/module/status.hpp"
#include "transport/ucx/module/ucx_endpoint.hpp"

namespace swell::ucx {
namespace {

constexpr size_t max_socket_pieces = 4;  // UCX writes up to 6 at once, 2 of them its own.

const char* devices() {
  const char* named = std::getenv("UCX_NET_DEVICES");
  return named ? named : "all";
}

// UCX knows an interface only by the addresses that it lists, and loopback lists one.
SocketAddress address_for(const std::string& host) {
  return SocketAddress::of(host.starts_with("127.") ? "127.0.0.1" : host);
}

class UcxNetwork final : public Network {
 public:
  explicit UcxNetwork(const TransportOptions& options) : local_(address_for(options.host)) {
    ucp_params_t parameters{};
    parameters.field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_MT_WORKERS_SHARED;
    parameters.features = UCP_FEATURE_TAG | UCP_FEATURE_WAKEUP;
    parameters.mt_workers_shared = 1;  // Different threads drive different workers.
    // With no configuration of ours, it reads the environment.
    const ucs_status_t status = ucp_init(&parameters, nullptr, &context_);
    if (status != UCS_OK) {
      throw Unavailable(
          fmt::format("UCX cannot start on {}: {}; check the UCX_* variables against `ucx_info -d`",
                      devices(), ucs_status_string(status)));
    }
  }
  ~UcxNetwork() override { ucp_cleanup(context_); }

  std::unique_ptr<Endpoint> make_endpoint(const EndpointOptions& options) override {
    return ucx::make_endpoint(context_, local_, uses_sockets() ? max_socket_pieces : 1, options);
  }

  // An RDMA port, which is named as in "mlx5_0:1", would have to register each piece as it went.
  bool uses_sockets() const override {
    const std::string_view named = devices();
    return named != "all" && named.find(':') == std::string_view::npos;
  }

  bool can_block() const override { return true; }
  std::string describe() const override {
    return fmt::format("UCX {} on {}", ucp_get_version_string(), devices());
  }

 private:
  SocketAddress local_;
  ucp_context_h context_ = nullptr;
};

std::unique_ptr<Network> open(const TransportOptions& options) {
  return std::make_unique<UcxNetwork>(options);
}

}  // namespace

extern "C" const Module swell_module{SWELL_VERSION, [] {},
                                     [] { return std::vector<std::string>(); }, open};

}  // namespace swell::ucx

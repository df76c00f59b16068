// The entry point of swell-libfabric.so.

#include <fmt/format.h>

#include "transport/fabric/module/fabric_endpoint.hpp"
#include "transport/fabric/module/provider.hpp"

namespace swell::fabric {
namespace {

class FabricNetwork final : public Network {
 public:
  explicit FabricNetwork(const TransportOptions& options)
      : info_(find_provider(options)), blocking_(has_wait_descriptor(*info_)) {}

  std::unique_ptr<Endpoint> make_endpoint(const EndpointOptions& options) override {
    return (is_connected() ? make_connected_endpoint : make_datagram_endpoint)(*info_, options,
                                                                               blocking_);
  }

  bool can_block() const override { return blocking_; }
  bool uses_sockets() const override {
    const std::string_view name = info_->fabric_attr->prov_name;
    return name == "tcp" || name == "net";
  }

  std::string describe() const override {
    return fmt::format("libfabric {}.{}, {} endpoints on {}", FI_MAJOR(fi_version()),
                       FI_MINOR(fi_version()), is_connected() ? "connected" : "datagram",
                       info_->domain_attr->name);
  }

 private:
  bool is_connected() const { return info_->ep_attr->type == FI_EP_MSG; }

  Owned<fi_info> info_;
  bool blocking_;
};

// The first call of any kind starts every provider, which takes about 0.1 s of CPU.
void warm_up() {
  fi_param* parameters = nullptr;
  int count = 0;
  if (fi_getparams(&parameters, &count) == 0) fi_freeparams(parameters);
}

std::unique_ptr<Network> open(const TransportOptions& options) {
  return std::make_unique<FabricNetwork>(options);
}

}  // namespace

extern "C" const Module swell_module{SWELL_VERSION, warm_up, provider_names, open};

}  // namespace swell::fabric

#include "transport/catalog/transports.hpp"

#include "transport/fabric/recipe.hpp"
#include "transport/posted/posted_transport.hpp"
#include "transport/shm/shm_transport.hpp"
#include "transport/tcp/tcp_transport.hpp"
#include "transport/ucx/recipe.hpp"

namespace swell {
namespace {

// Null for a transport that is built in.
const Module* module_for(const TransportOptions& options) {
  if (options.name == "libfabric") return &load_module<Module>(fabric_recipe(options));
  if (options.name == "ucx") return &load_module<Module>(ucx_recipe(options));
  if (options.name == "auto" || options.name == "tcp" || options.name == "shm") return nullptr;
  throw Unavailable("there is no transport '" + options.name + "'");
}

}  // namespace

std::vector<std::string> transport_names() { return {"tcp", "libfabric", "ucx", "shm"}; }

std::unique_ptr<Transport> make_transport(const TransportOptions& options) {
  if (const Module* module = module_for(options)) {
    module->warm_up();
    return make_posted_transport(module->open(options), options.link);
  }
  if (options.name == "tcp") return make_tcp_transport(options.link);
  return make_shm_transport(options,
                            options.name == "auto" ? make_tcp_transport(options.link) : nullptr);
}

void preload_transport(const TransportOptions& options) {
  const Module* module = module_for(options);
  // A provider with a device must start in the process that uses it.
  if (module && options.provider.starts_with("tcp")) module->warm_up();
}

std::vector<std::string> providers_of(const TransportOptions& options) {
  const Module* module = module_for(options);
  return module ? module->providers() : std::vector<std::string>();
}

}  // namespace swell

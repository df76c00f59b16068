#include "transport/fabric/recipe.hpp"

#include <algorithm>

#include "transport/core/interface.hpp"

namespace swell {

ModuleRecipe fabric_recipe(const TransportOptions& options) {
  const std::string interface = interface_of(options.host);
  ModuleRecipe recipe{"libfabric", "libfabric1", "libfabric-dev", {}};
  // Else the PSM libraries take over SIGINT, SIGTERM, SIGSEGV and SIGABRT.
  recipe.environment = {{"IPATH_NO_BACKTRACE", "1"}};
  for (const char* provider : {"TCP", "NET", "SOCKETS", "UDP", "VERBS"}) {
    recipe.environment.emplace_back(std::string("FI_") + provider + "_IFACE", interface);
  }
  // Plain `tcp` ignores these variables, but libfabric reads them only once, whichever provider is
  // opened first.
  if (options.provider.starts_with("tcp")) {
    // Version 2.1 crashes if an endpoint closes in the middle of a message that it has segmented.
    recipe.environment.emplace_back("FI_OFI_RXM_SAR_LIMIT", "0");
    // Frames go straight into posted buffers, in place of 100 MiB of the provider's own a link.
    recipe.environment.insert(recipe.environment.end(),
                              {{"FI_OFI_RXM_USE_SRX", "0"},
                               {"FI_OFI_RXM_BUFFER_SIZE", "1024"},
                               {"FI_OFI_RXM_EAGER_LIMIT",
                                std::to_string(std::max<size_t>(options.link.frame_bytes, 1024))}});
  }
  // A provider's queues have a default size that a hint cannot raise.
  constexpr uint32_t least_default = 256;
  constexpr uint32_t most_for_tcp = 1024;  // Past this it offers queues that it cannot open.
  const uint32_t depth = std::max(options.link.buffers, options.link.send_buffers);
  for (const std::string queue :
       {"TCP_RX", "TCP_TX", "VERBS_RX", "VERBS_TX", "OFI_RXM_RX", "OFI_RXM_TX"}) {
    if (depth <= least_default) break;
    const uint32_t size = queue.starts_with("TCP") ? std::min(depth, most_for_tcp) : depth;
    recipe.environment.emplace_back("FI_" + queue + "_SIZE", std::to_string(size));
  }
  return recipe;
}

}  // namespace swell

#include "transport/fabric/module/provider.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "transport/core/interface.hpp"

namespace swell::fabric {
namespace {

constexpr uint32_t api_version = FI_VERSION(1, 17);

// What we need, and every demand of a provider that we can meet. `tcp` makes none of them, but
// `verbs`, EFA and Slingshot each make some.
Owned<fi_info> hints_for(const std::string& provider, fi_ep_type type) {
  Owned<fi_info> hints(fi_allocinfo());
  if (!hints) throw std::bad_alloc();
  // Anyone can send to a datagram endpoint, so there the token is the tag.
  hints->caps = type == FI_EP_MSG ? FI_MSG : FI_TAGGED;
  hints->mode = FI_CONTEXT | FI_CONTEXT2 | FI_RX_CQ_DATA;
  hints->ep_attr->type = type;
  hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
  hints->domain_attr->threading = FI_THREAD_DOMAIN;
  hints->domain_attr->mr_mode =
      FI_MR_LOCAL | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_VIRT_ADDR | FI_MR_ENDPOINT;
  hints->fabric_attr->prov_name = strdup(provider.c_str());  // fi_freeinfo frees it.
  return hints;
}

// The first entry under exactly that name: asking for `tcp` also gives `tcp;ofi_rxm`.
Owned<fi_info> first_match(const fi_info& hints, const char* source) {
  fi_info* found = nullptr;
  const int result = fi_getinfo(api_version, source, source ? "0" : nullptr,
                                source ? FI_SOURCE | FI_NUMERICHOST : 0, &hints, &found);
  if (result == -FI_ENODATA) return nullptr;
  check(result, "fi_getinfo");
  const Owned<fi_info> list(found);
  for (const fi_info* info = found; info; info = info->next) {
    if (info->fabric_attr->prov_name == std::string_view(hints.fabric_attr->prov_name)) {
      return Owned<fi_info>(fi_dupinfo(info));
    }
  }
  return nullptr;
}

bool has_ip_addresses(const fi_info& info) {
  return info.addr_format == FI_SOCKADDR || info.addr_format == FI_SOCKADDR_IN ||
         info.addr_format == FI_SOCKADDR_IN6 || info.addr_format == FI_SOCKADDR_IB;
}

void check_limits(const fi_info& info, const TransportOptions& options) {
  const auto require = [&](size_t wanted, size_t most, const char* key) {
    if (wanted <= most) return;
    throw Unavailable(fmt::format("the libfabric provider '{}' allows runtime.{} to be at most {}",
                                  options.provider, key, most));
  };
  require(options.link.buffers, info.rx_attr->size, "credits.buffers");
  require(options.link.send_buffers, info.tx_attr->size, "credits.send_buffers");
  require(options.link.frame_bytes, info.ep_attr->max_msg_size, "frame_bytes");
}

}  // namespace

Owned<fi_info> find_provider(const TransportOptions& options) {
  if (options.provider == "sockets") {
    throw Unavailable(
        "the libfabric provider 'sockets' is deprecated, and uses the CPU even when quiet; set "
        "runtime.provider to tcp");
  }
  for (const fi_ep_type type : {FI_EP_MSG, FI_EP_RDM}) {
    const Owned<fi_info> hints = hints_for(options.provider, type);
    Owned<fi_info> info = first_match(*hints, nullptr);
    if (!info) continue;
    if (has_ip_addresses(*info)) {
      const std::string device = info->domain_attr->name;
      info = first_match(*hints, options.host.c_str());
      if (!info) {
        throw Unavailable(fmt::format(
            "the libfabric provider '{}' is on {}, which does not carry {}; give the node that "
            "device's address in a cluster file",
            options.provider, device, options.host));
      }
    }
    check_limits(*info, options);
    return info;
  }
  const std::vector<std::string> names = provider_names();
  if (std::ranges::find(names, options.provider) == names.end()) {
    throw Unavailable(
        fmt::format("libfabric has no provider '{}'; set runtime.provider to one of {}",
                    options.provider, fmt::join(names, ", ")));
  }
  const char* filter = std::getenv("FI_PROVIDER");
  throw Unavailable(fmt::format(
      "the libfabric provider '{}' has no usable device on {}, which carries {}; {}give the node "
      "the device's address (in a cluster file, or with `swell info --address`), check its driver, "
      "or set another runtime.provider",
      options.provider, interface_of(options.host), options.host,
      filter ? fmt::format("FI_PROVIDER={} may hide it, or else ", filter) : ""));
}

std::vector<std::string> provider_names() {
  std::vector<std::string> names{"tcp", "tcp;ofi_rxm", "verbs", "verbs;ofi_rxm", "efa", "cxi"};
  fi_info* found = nullptr;
  if (fi_getinfo(api_version, nullptr, nullptr, FI_PROV_ATTR_ONLY, nullptr, &found) != 0)
    return names;
  const Owned<fi_info> list(found);
  for (const fi_info* info = found; info; info = info->next) {
    const std::string name = info->fabric_attr->prov_name;
    const bool is_layer = name.starts_with("ofi_");
    if (!is_layer && std::ranges::find(names, name) == names.end()) names.push_back(name);
  }
  return names;
}

}  // namespace swell::fabric

#include "transport/ucx/recipe.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "transport/core/interface.hpp"
#include "transport/posted/endpoint.hpp"

namespace swell {
namespace {

// The RDMA ports behind an interface, or behind those that a VLAN or bond is made of: ",mlx5_0:1".
std::string rdma_ports_of(const std::filesystem::path& interface) {
  int port = 0;
  std::ifstream(interface / "dev_port") >> port;
  std::string ports;
  std::error_code none;
  for (const auto& device :
       std::filesystem::directory_iterator(interface / "device/infiniband", none)) {
    ports += "," + device.path().filename().string() + ":" + std::to_string(port + 1);
  }
  for (const auto& entry : std::filesystem::directory_iterator(interface, none)) {
    if (entry.path().filename().string().starts_with("lower_")) ports += rdma_ports_of(entry);
  }
  return ports;
}

}  // namespace

ModuleRecipe ucx_recipe(const TransportOptions& options) {
  if (options.host.find(':') != std::string::npos) {
    throw Unavailable("UCX does not work over IPv6; give the node an IPv4 address in place of " +
                      options.host + ", or set another runtime.transport");
  }
  const std::string interface = interface_of(options.host);
  const std::string rdma_ports = rdma_ports_of("/sys/class/net/" + interface);
  // Room for a message and UCX's own headers, so that each message is one write.
  constexpr size_t largest_segment = size_t{256} << 10;
  const std::string segment = std::to_string(
      std::clamp<size_t>(message_bytes_for(options.link.frame_bytes, rdma_ports.empty()), 8192,
                         largest_segment) +
      256);

  return {"ucx",
          "libucx0",
          "libucx-dev",
          {{"UCX_NET_DEVICES", interface + rdma_ports},
           {"UCX_CM_USE_ALL_DEVICES", "n"},
           // No link uses its shared memory, yet each link's worker would fill 4 MiB of it.
           {"UCX_TLS", "^sm"},
           // It would take over SIGHUP and the fault signals, log to standard output, open a file
           // system socket, and patch mmap to watch memory that we register ourselves.
           {"UCX_ERROR_SIGNALS", ""},
           {"UCX_DEBUG_SIGNO", "0"},
           {"UCX_LOG_FILE", "stderr"},
           {"UCX_VFS_ENABLE", "n"},
           {"UCX_MEM_EVENTS", "n"},
           {"UCX_WARN_UNUSED_ENV_VARS", "n"},
           // A rendezvous needs the receiver awake, which would defeat waves.
           {"UCX_RNDV_THRESH", "inf"},
           // Its TCP lane aborts if the peer goes in the middle of a zero-copy send.
           {"UCX_ZCOPY_THRESH", rdma_ports.empty() ? "inf" : "auto"},
           {"UCX_PROTO_ENABLE", "n"},  // The new protocols abort on a list of pieces.
           {"UCX_TCP_TX_SEG_SIZE", segment},
           {"UCX_TCP_RX_SEG_SIZE", segment}}};
}

}  // namespace swell

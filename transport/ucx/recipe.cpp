#include "transport/ucx/recipe.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "transport/core/interface.hpp"

namespace swell {
namespace {

// The interface, and the RDMA port behind it if there is one: "ib0,mlx5_0:1".
std::string devices_of(const std::string& interface) {
  const std::filesystem::path folder = "/sys/class/net/" + interface;
  int port = 0;
  std::ifstream(folder / "dev_port") >> port;
  std::string devices = interface;
  std::error_code none;
  for (const auto& device :
       std::filesystem::directory_iterator(folder / "device/infiniband", none)) {
    devices += "," + device.path().filename().string() + ":" + std::to_string(port + 1);
  }
  return devices;
}

}  // namespace

ModuleRecipe ucx_recipe(const TransportOptions& options) {
  // Room for a frame and UCX's own headers, so that each frame is one write.
  constexpr size_t largest_segment = size_t{256} << 10;
  const std::string segment =
      std::to_string(std::clamp<size_t>(options.link.frame_bytes, 8192, largest_segment) + 256);
  return {"ucx",
          "libucx0",
          "libucx-dev",
          {{"UCX_NET_DEVICES", devices_of(interface_of(options.host))},
           {"UCX_CM_USE_ALL_DEVICES", "n"},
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
           {"UCX_TCP_TX_SEG_SIZE", segment},
           {"UCX_TCP_RX_SEG_SIZE", segment}}};
}

}  // namespace swell

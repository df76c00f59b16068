#include "tests/conformance/rig.hpp"

#include <algorithm>
#include <thread>

#include "engine/run/wait_policy.hpp"
#include "tests/conformance/strict_network.hpp"
#include "tests/sim/network.hpp"
#include "transport/catalog/transports.hpp"
#include "transport/posted/posted_transport.hpp"

namespace swell::conformance {
namespace {

class RealRig final : public Rig {
 public:
  RealRig(std::unique_ptr<Transport> transport, WaitMode wait)
      : transport_(std::move(transport)),
        policy_(make_wait_policy({wait, std::chrono::microseconds(50)})) {}

  LinkEnds connect(uint32_t stream) override {
    return open_both_ends(*transport_, patience, stream);
  }
  Transport* transport() override { return transport_.get(); }

  bool sleep(WakeSet& wakes) override {
    const Wait wait = policy_->next(wakes, Clock::now(), {});
    if (wait.until != never) std::this_thread::sleep_until(wait.until);
    if (wakes.spin || wait.kind == Wait::Kind::spin || wait.until != never) return true;
    const auto timeout = static_cast<int>(std::chrono::milliseconds(patience).count());
    return poll(wakes.descriptors.data(), wakes.descriptors.size(), timeout) != 0;
  }

 private:
  std::unique_ptr<Transport> transport_;
  std::unique_ptr<WaitPolicy> policy_;
};

class SimulatedRig final : public Rig {
 public:
  explicit SimulatedRig(size_t frame_bytes) : frame_bytes_(frame_bytes) {}

  LinkEnds connect(uint32_t /*stream*/) override {
    auto [sender, receiver] = network_.connect(frame_bytes_);
    return {std::move(sender), std::move(receiver)};
  }

  bool sleep(WakeSet& wakes) override {
    while (!network_.is_ready(wakes)) {
      if (timeline_.next_due() == never) return false;
      timeline_.advance_to(timeline_.next_due());
    }
    return true;
  }

 private:
  size_t frame_bytes_;
  sim::Timeline timeline_{1};
  sim::Network network_{timeline_, 20'000};
};

}  // namespace

std::vector<std::string> real_transports() {
  return {"tcp", "libfabric/tcp", "libfabric/tcp;ofi_rxm", "ucx", "shm", "shm:poll", "shm:wave"};
}

std::vector<std::string> all_transports() {
  std::vector<std::string> names = real_transports();
  names.insert(names.end(), {"simulated", "strict"});
  return names;
}

std::unique_ptr<Rig> make_rig(const std::string& name, const LinkOptions& options) {
  if (name == "simulated") return std::make_unique<SimulatedRig>(options.frame_bytes);
  if (name == "strict") {
    return std::make_unique<RealRig>(make_posted_transport(make_strict_network(), options),
                                     WaitMode::poll);
  }
  if (name.starts_with("shm:")) {
    return std::make_unique<RealRig>(make_transport({.name = "shm", .link = options}),
                                     name == "shm:poll" ? WaitMode::poll : WaitMode::wave);
  }
  const size_t slash = std::min(name.find('/'), name.size());
  return std::make_unique<RealRig>(
      make_transport({.name = name.substr(0, slash),
                      .provider = name.substr(std::min(slash + 1, name.size())),
                      .link = options}),
      WaitMode::interrupt);
}

}  // namespace swell::conformance

#include "tests/conformance/strict_network.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <random>
#include <stdexcept>
#include <utility>

namespace swell::conformance {
namespace {

class StrictEndpoint;
using Directory = std::map<uint64_t, StrictEndpoint*>;

void require(bool met, const char* fault) {
  if (!met) throw std::logic_error(fault);
}

class StrictEndpoint final : public Endpoint {
 public:
  StrictEndpoint(Directory& directory, const EndpointOptions& options)
      : directory_(directory), options_(options) {
    directory_[options.token] = this;
  }
  ~StrictEndpoint() override { directory_.erase(options_.token); }

  ByteWriter address() override { return {}; }
  void connect(Bytes /*peer_address*/, uint64_t peer_token) override { peer_ = peer_token; }
  bool established() override {
    require(!std::exchange(established_, true), "the set-up is driven after it has ended");
    return true;
  }
  bool arm(WakeSet& /*wakes*/, bool /*expecting*/) override { return true; }

  bool try_receive(std::span<std::byte> buffer, SlotId slot) override {
    require(lies_within(buffer, options_.memory), "a receive outside registered memory");
    if (random_() % 8 == 0) return false;
    receives_.emplace_back(buffer, slot);
    ++unpromised_;
    return true;
  }

  bool try_send(std::span<const Bytes> message, SlotId slot) override {
    require(message.size() == 1 && lies_within(message[0], options_.memory),
            "a send outside registered memory");
    if (random_() % 8 == 0) return false;
    if (StrictEndpoint* other = peer()) require(other->unpromised_-- > 0, "no buffer is posted");
    sends_.emplace_back(message[0], slot);
    return true;
  }

  void poll(std::vector<Completion>& completed) override {
    for (StrictEndpoint* other = peer(); other && !sends_.empty(); sends_.pop_front()) {
      const auto [message, send_slot] = sends_.front();
      const auto [buffer, receive_slot] = other->receives_.front();
      other->receives_.pop_front();
      require(message.size() <= buffer.size(), "a message longer than its buffer");
      copy_bytes(message, buffer);
      other->completed_.push_back({receive_slot, message.size()});
      completed_.push_back({send_slot, 0});
    }
    if (completed_.empty()) return;
    std::swap(completed_[random_() % completed_.size()], completed_.back());
    completed.push_back(completed_.back());
    completed_.pop_back();
  }

 private:
  StrictEndpoint* peer() { return directory_.contains(peer_) ? directory_[peer_] : nullptr; }

  Directory& directory_;
  EndpointOptions options_;
  uint64_t peer_ = 0;
  bool established_ = false;
  std::minstd_rand random_{1};
  std::deque<std::pair<std::span<std::byte>, SlotId>> receives_;
  size_t unpromised_ = 0;  // Posted receives that no send is on its way to.
  std::deque<std::pair<Bytes, SlotId>> sends_;
  std::vector<Completion> completed_;
};

class StrictNetwork final : public Network {
 public:
  explicit StrictNetwork(size_t lockable) : lockable_(lockable) {}

  std::unique_ptr<Endpoint> make_endpoint(const EndpointOptions& options) override {
    if (options.memory.size() > lockable_)
      throw registration_failed(options.memory.size(), "no room");
    return std::make_unique<StrictEndpoint>(directory_, options);
  }
  bool can_block() const override { return false; }
  std::string describe() const override { return "strict"; }

 private:
  size_t lockable_;
  Directory directory_;
};

}  // namespace

std::unique_ptr<Network> make_strict_network(size_t lockable) {
  return std::make_unique<StrictNetwork>(lockable);
}

}  // namespace swell::conformance

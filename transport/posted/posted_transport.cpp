#include "transport/posted/posted_transport.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <random>
#include <utility>

#include "transport/core/invariant.hpp"
#include "transport/core/setup_message.hpp"
#include "transport/posted/posted_connection.hpp"

namespace swell {
namespace {

struct Offer {
  uint64_t token;
  uint64_t buffer_bytes;  // The size of each buffer that the receiver receives into.
  uint64_t address_length;
  std::array<std::byte, max_address_bytes> address;
};

constexpr char buffers_posted = 'p';

// Buffers then start at different places in their pages, which makes the kernel's copies from them
// faster on AMD's processors.
constexpr size_t skew_bytes = size_t{33} * 64;

uint64_t random_token() {
  std::random_device device;
  return uint64_t{device()} << 32 | device();
}

class PostedOpening final : public Opening {
 public:
  PostedOpening(Network& network, Socket socket, LinkEnd end, const LinkOptions& options)
      : socket_(socket) {
    const size_t message_bytes = message_bytes_for(options.frame_bytes, network.uses_sockets());
    auto region = std::make_shared<Region>(
        end, options, message_bytes + (network.uses_sockets() ? skew_bytes : 0));
    Offer offer{random_token(), std::min(message_bytes, region->buffer(0).size()), 0, {}};
    auto endpoint = network.make_endpoint(
        {end, region->memory(), region->receives(), region->sends(), offer.token});
    endpoint_ = endpoint.get();
    connection_ = std::make_unique<PostedConnection>(std::move(region), std::move(endpoint),
                                                     std::move(socket), options.frame_bytes);
    const ByteWriter address = endpoint_->address();
    offer.address_length = address.bytes().size();
    ensure(offer.address_length <= offer.address.size(), "an endpoint's address is short");
    std::ranges::copy(address.bytes(), offer.address.begin());
    send_setup_message(socket_, offer);
  }

  std::unique_ptr<Connection> poll() override {
    if (!connecting_) {
      if (!offer_.poll(socket_)) return nullptr;
      const Offer& offer = offer_.message;
      connection_->fit_messages_to(offer.buffer_bytes);
      endpoint_->connect(ByteReader(offer.address).take(offer.address_length), offer.token);
      connecting_ = true;
    }
    // Read first, so that a peer that has gone is noticed even if the endpoint never connects.
    const bool peer_posted = peer_state_.poll(socket_);
    established_ = established_ || endpoint_->established();
    if (!established_) return nullptr;
    if (!posted_ && connection_->post_receives()) {
      send_setup_message(socket_, buffers_posted);
      posted_ = true;
    }
    if (!posted_ || !peer_posted) return nullptr;
    socket_ = {};
    return std::move(connection_);
  }

 private:
  Socket socket_;
  // The connection owns the endpoint from the start, so that teardown always has the same order.
  Endpoint* endpoint_;
  std::unique_ptr<PostedConnection> connection_;

  SetupMessage<Offer> offer_;
  SetupMessage<char> peer_state_;
  bool connecting_ = false;
  bool established_ = false;
  bool posted_ = false;
};

class PostedTransport final : public Transport {
 public:
  PostedTransport(std::unique_ptr<Network> network, const LinkOptions& options)
      : network_(std::move(network)), options_(options) {}

  std::unique_ptr<Opening> open(Socket socket, LinkEnd end,
                                std::optional<uint32_t> /*stream*/) override {
    return std::make_unique<PostedOpening>(*network_, std::move(socket), end, options_);
  }
  bool can_block() const override { return network_->can_block(); }
  std::string describe() const override { return network_->describe(); }

 private:
  std::unique_ptr<Network> network_;
  LinkOptions options_;
};

}  // namespace

std::unique_ptr<Transport> make_posted_transport(std::unique_ptr<Network> network,
                                                 const LinkOptions& options) {
  return std::make_unique<PostedTransport>(std::move(network), options);
}

}  // namespace swell

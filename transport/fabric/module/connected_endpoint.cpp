// FI_EP_MSG, as `tcp` and `verbs` have it: the receiver listens, and the sender calls with its
// token.

#include <algorithm>
#include <array>
#include <cstring>

#include <rdma/fi_cm.h>

#include "transport/fabric/module/fabric_endpoint.hpp"

namespace swell::fabric {
namespace {

class ConnectedEndpoint final : public FabricEndpoint {
 public:
  ConnectedEndpoint(const fi_info& info, const EndpointOptions& options, bool blocking)
      : FabricEndpoint(info, options, blocking) {
    fi_eq_attr attributes{};
    attributes.wait_obj = FI_WAIT_UNSPEC;
    events_ = make<fid_eq>("fi_eq_open", [&](auto out) {
      return fi_eq_open(fabric_.get(), &attributes, out, nullptr);
    });
    if (options.end == LinkEnd::sender) return;
    listener_ = make<fid_pep>("fi_passive_ep", [&](auto out) {
      return fi_passive_ep(fabric_.get(), info_.get(), out, nullptr);
    });
    check(fi_pep_bind(listener_.get(), &events_->fid, 0), "fi_pep_bind");
    check(fi_listen(listener_.get()), "fi_listen");
  }

  ByteWriter address() override { return listener_ ? name_of(listener_->fid) : ByteWriter(); }

  void connect(Bytes peer_address, uint64_t peer_token) override {
    if (listener_) return;
    // Before version 1.21, `verbs` resolves this as it makes the endpoint, and ignores the address
    // that fi_connect() is given. fi_freeinfo() frees it.
    std::free(std::exchange(info_->dest_addr, std::malloc(peer_address.size())));
    if (!info_->dest_addr) throw std::bad_alloc();
    std::memcpy(info_->dest_addr, peer_address.data(), info_->dest_addrlen = peer_address.size());
    open_endpoint(*info_, events_->fid);
    check<ConnectionLost>(
        fi_connect(endpoint_.get(), peer_address.data(), &peer_token, sizeof peer_token),
        "fi_connect");
  }

  bool established() override {
    while (!connected_ && read_event()) {
    }
    return connected_;
  }

  bool try_receive(std::span<std::byte> buffer, SlotId slot) override {
    return posted(fi_recv(endpoint_.get(), buffer.data(), buffer.size(), descriptor_for(buffer),
                          FI_ADDR_UNSPEC, context_for(slot)),
                  "fi_recv");
  }

  bool try_send(std::span<const Bytes> message, SlotId slot) override {
    if (message.size() == 1) {
      return posted(fi_send(endpoint_.get(), message[0].data(), message[0].size(),
                            descriptor_for(message[0]), FI_ADDR_UNSPEC, context_for(slot)),
                    "fi_send");
    }
    // We do not offer FI_ASYNC_IOV, so the list need last only for the call.
    list_.clear();
    for (const Bytes piece : message)
      list_.push_back({const_cast<std::byte*>(piece.data()), piece.size()});
    return posted(fi_sendv(endpoint_.get(), list_.data(), nullptr, list_.size(), FI_ADDR_UNSPEC,
                           context_for(slot)),
                  "fi_sendv");
  }

  size_t max_pieces() const override {
    return (info_->domain_attr->mr_mode & FI_MR_LOCAL) != 0 ? 1 : info_->tx_attr->iov_limit;
  }

 private:
  bool read_event() {
    // An entry, and then whatever the caller sent with its request.
    std::array<std::byte, sizeof(fi_eq_cm_entry) + 256> bytes{};
    uint32_t event = 0;
    const ssize_t length = fi_eq_read(events_.get(), &event, bytes.data(), bytes.size(), 0);
    if (length == -FI_EAGAIN) return false;
    if (length == -FI_EAVAIL) {
      fi_eq_err_entry error{};
      check<ConnectionLost>(fi_eq_readerr(events_.get(), &error, 0), "fi_eq_readerr");
      if (!endpoint_ || error.fid != &endpoint_->fid) return true;  // Not our peer's error.
      throw ConnectionLost(std::string("libfabric cannot connect: ") + fi_strerror(error.err));
    }
    check<ConnectionLost>(length, "fi_eq_read");
    if (event == FI_SHUTDOWN) throw ConnectionLost("the connection was closed");
    if (event == FI_CONNREQ) on_request(bytes);
    if (event == FI_CONNECTED) {
      connected_ = true;
      listener_.reset();
    }
    return true;
  }

  void on_request(Bytes event) {
    fi_eq_cm_entry entry{};
    std::memcpy(&entry, event.data(), sizeof entry);
    const Owned<fi_info> request(entry.info);
    if (endpoint_ || ByteReader(event.subspan(sizeof entry)).get<uint64_t>() != options_.token) {
      fi_reject(listener_.get(), request->handle, nullptr, 0);  // A failure is harmless.
      return;
    }
    open_endpoint(*request, events_->fid);
    check<ConnectionLost>(fi_accept(endpoint_.get(), nullptr, 0), "fi_accept");
  }

  bool connected_ = false;
  std::vector<iovec> list_;
};

}  // namespace

std::unique_ptr<Endpoint> make_connected_endpoint(const fi_info& info,
                                                  const EndpointOptions& options, bool blocking) {
  return std::make_unique<ConnectedEndpoint>(info, options, blocking);
}

}  // namespace swell::fabric

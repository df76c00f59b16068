// FI_EP_RDM, as `ofi_rxm`, EFA and Slingshot have it: no connection, but an address vector.

#include <sys/mman.h>

#include <array>
#include <bit>

#include <rdma/fi_tagged.h>

#include "transport/fabric/module/fabric_endpoint.hpp"

namespace swell::fabric {
namespace {

class DatagramEndpoint final : public FabricEndpoint {
 public:
  DatagramEndpoint(const fi_info& info, const EndpointOptions& options, bool blocking)
      : FabricEndpoint(info, options, blocking) {
    fi_av_attr attributes{};
    attributes.type = info_->domain_attr->av_type;
    attributes.count = 1;
    addresses_ = make<fid_av>("fi_av_open", [&](auto out) {
      return fi_av_open(domain_.get(), &attributes, out, nullptr);
    });
    open_endpoint(*info_, addresses_->fid);
  }

  ByteWriter address() override { return name_of(endpoint_->fid); }

  void connect(Bytes peer_address, uint64_t peer_token) override {
    if (fi_av_insert(addresses_.get(), peer_address.data(), 1, &peer_, 0, nullptr) != 1) {
      throw ConnectionLost("libfabric does not accept the peer's address");
    }
    peer_token_ = peer_token;
  }

  // A provider may connect only on the first send, and only while both ends read their queues. So
  // the sender sends one empty message now, while both are polling, and later sends find it done.
  bool established() override {
    if (!greeting_posted_) {
      const auto nothing = options_.memory.first(0);
      greeting_posted_ = options_.end == LinkEnd::sender ? try_send(std::array{Bytes(nothing)}, 0)
                                                         : try_receive(nothing, 0);
    }
    if (greeting_.empty()) poll(greeting_);
    if (greeting_.empty()) return false;
    unlink_shared_memory();
    return true;
  }

  bool try_receive(std::span<std::byte> buffer, SlotId slot) override {
    return posted(fi_trecv(endpoint_.get(), buffer.data(), buffer.size(), descriptor_for(buffer),
                           FI_ADDR_UNSPEC, tag_for(options_.token), 0, context_for(slot)),
                  "fi_trecv");
  }

  bool try_send(std::span<const Bytes> pieces, SlotId slot) override {
    const Bytes message = pieces[0];
    return posted(fi_tsend(endpoint_.get(), message.data(), message.size(), descriptor_for(message),
                           peer_, tag_for(peer_token_), context_for(slot)),
                  "fi_tsend");
  }

 private:
  // The provider `shm` names a file after each endpoint, which a kill would leave behind. The peer
  // has mapped it by now.
  void unlink_shared_memory() {
    if (info_->fabric_attr->prov_name != std::string_view("shm")) return;
    const ByteWriter name = address();
    const std::string text(reinterpret_cast<const char*>(name.bytes().data()), name.bytes().size());
    shm_unlink(text.substr(text.rfind('/') + 1).c_str());
  }

  // A provider may match on fewer than 64 bits: those up to the highest in its format.
  uint64_t tag_for(uint64_t token) const {
    const uint64_t format = info_->ep_attr->mem_tag_format;
    return format == 0 ? token : token >> std::countl_zero(format);
  }

  fi_addr_t peer_ = FI_ADDR_UNSPEC;
  uint64_t peer_token_ = 0;
  bool greeting_posted_ = false;
  std::vector<Completion> greeting_;
};

}  // namespace

std::unique_ptr<Endpoint> make_datagram_endpoint(const fi_info& info,
                                                 const EndpointOptions& options, bool blocking) {
  return std::make_unique<DatagramEndpoint>(info, options, blocking);
}

}  // namespace swell::fabric

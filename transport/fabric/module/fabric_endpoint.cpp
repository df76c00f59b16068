#include "transport/fabric/module/fabric_endpoint.hpp"

#include <array>
#include <tuple>

#include <rdma/fi_cm.h>

#include "transport/core/invariant.hpp"

namespace swell::fabric {
namespace {

Owned<fid_fabric> open_fabric(fi_info& info) {
  return make<fid_fabric>("fi_fabric",
                          [&](auto out) { return fi_fabric(info.fabric_attr, out, nullptr); });
}

Owned<fid_domain> open_domain(fid_fabric* fabric, fi_info& info) {
  return make<fid_domain>("fi_domain",
                          [&](auto out) { return fi_domain(fabric, &info, out, nullptr); });
}

Owned<fid_cq> open_queue(fid_domain* domain, size_t size, bool blocking) {
  fi_cq_attr attributes{};
  attributes.size = size;
  attributes.format = FI_CQ_FORMAT_MSG;
  attributes.wait_obj = blocking ? FI_WAIT_FD : FI_WAIT_NONE;
  return make<fid_cq>("fi_cq_open",
                      [&](auto out) { return fi_cq_open(domain, &attributes, out, nullptr); });
}

}  // namespace

bool has_wait_descriptor(fi_info& info) {
  // This provider offers a wait descriptor, but it stays ready for ever after the first traffic.
  const std::string_view name = info.fabric_attr->prov_name;
  if (name.substr(0, name.find(';')) == "net") return false;
  const auto fabric = open_fabric(info);
  const auto domain = open_domain(fabric.get(), info);
  try {
    int descriptor = -1;
    return fi_control(&open_queue(domain.get(), 1, true)->fid, FI_GETWAIT, &descriptor) == 0;
  } catch (const Unavailable&) {
    return false;
  }
}

FabricEndpoint::FabricEndpoint(const fi_info& info, const EndpointOptions& options, bool blocking)
    : options_(options), contexts_(options.receives + options.sends), info_(fi_dupinfo(&info)) {
  if (!info_) throw std::bad_alloc();
  fabric_ = open_fabric(*info_);
  domain_ = open_domain(fabric_.get(), *info_);
  // `verbs` keeps back a whole receive queue's worth, and lets only the rest be sent.
  completions_ = open_queue(domain_.get(), info_->rx_attr->size + info_->tx_attr->size, blocking);
  if (blocking) check(fi_control(&completions_->fid, FI_GETWAIT, &wait_descriptor_), "fi_control");
  fid_mr* region = nullptr;
  const int result = fi_mr_reg(domain_.get(), options.memory.data(), options.memory.size(),
                               FI_SEND | FI_RECV, 0, /*requested_key=*/1, 0, &region, nullptr);
  if (result != 0) throw registration_failed(options.memory.size(), fi_strerror(-result));
  region_.reset(region);
}

// Providers differ on whether a bound region or its endpoint must close first, and say "busy" to
// the wrong one.
FabricEndpoint::~FabricEndpoint() {
  if ((info_->domain_attr->mr_mode & FI_MR_ENDPOINT) != 0 && fi_close(&region_->fid) == 0) {
    std::ignore = region_.release();
  }
}

void FabricEndpoint::open_endpoint(fi_info& info, fid& companion) {
  endpoint_ = make<fid_ep>(
      "fi_endpoint", [&](auto out) { return fi_endpoint(domain_.get(), &info, out, nullptr); });
  check(fi_ep_bind(endpoint_.get(), &companion, 0), "fi_ep_bind");
  check(fi_ep_bind(endpoint_.get(), &completions_->fid, FI_TRANSMIT | FI_RECV), "fi_ep_bind");
  check(fi_enable(endpoint_.get()), "fi_enable");
  if ((info_->domain_attr->mr_mode & FI_MR_ENDPOINT) != 0) {
    check(fi_mr_bind(region_.get(), &endpoint_->fid, 0), "fi_mr_bind");
    check(fi_mr_enable(region_.get()), "fi_mr_enable");
  }
}

void* FabricEndpoint::descriptor_for(Bytes buffer) const {
  ensure(lies_within(buffer, options_.memory), "a posted buffer is registered");
  return fi_mr_desc(region_.get());
}

bool FabricEndpoint::posted(ssize_t result, const char* call) {
  if (result == -FI_EAGAIN) return false;
  check<ConnectionLost>(result, call);
  return true;
}

ByteWriter FabricEndpoint::name_of(fid& endpoint) {
  std::array<std::byte, max_address_bytes> name{};
  size_t length = name.size();
  check(fi_getname(&endpoint, name.data(), &length), "fi_getname");
  ByteWriter out;
  out.put_bytes(Bytes(name).first(length));
  return out;
}

// Reading the queue is also what makes a provider with manual progress do its work.
void FabricEndpoint::poll(std::vector<Completion>& completed) {
  std::array<fi_cq_msg_entry, 32> entries;
  const ssize_t count = fi_cq_read(completions_.get(), entries.data(), entries.size());
  if (count == -FI_EAGAIN) return;
  if (count == -FI_EAVAIL) throw_completion_error();
  check<ConnectionLost>(count, "fi_cq_read");
  for (const fi_cq_msg_entry& entry : std::span(entries).first(static_cast<size_t>(count))) {
    const auto slot = static_cast<fi_context2*>(entry.op_context) - contexts_.data();
    completed.push_back({static_cast<SlotId>(slot), entry.len});
  }
}

void FabricEndpoint::throw_completion_error() {
  fi_cq_err_entry error{};
  check<ConnectionLost>(fi_cq_readerr(completions_.get(), &error, 0), "fi_cq_readerr");
  if (error.err == FI_ETRUNC) throw Malformed("it is longer than a buffer");
  // Receives are cancelled when the peer goes.
  throw ConnectionLost(error.err == FI_ECANCELED ? "the connection was closed"
                                                 : fi_strerror(error.err));
}

bool FabricEndpoint::arm(WakeSet& wakes, bool expecting) {
  if (!expecting) return true;
  wakes.watch(wait_descriptor_, POLLIN);
  if (wait_descriptor_ < 0) return true;
  fid* queue = &completions_->fid;
  const int result = fi_trywait(fabric_.get(), &queue, 1);
  if (result == -FI_EAGAIN) return false;
  check<ConnectionLost>(result, "fi_trywait");
  return true;
}

}  // namespace swell::fabric

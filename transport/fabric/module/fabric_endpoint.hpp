// What connected and datagram endpoints share: a domain, a completion queue and registered memory,
// all their own, so that no two threads meet inside the library.
#pragma once

#include <memory>
#include <vector>

#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>

#include "transport/fabric/module/handles.hpp"
#include "transport/posted/endpoint.hpp"

namespace swell::fabric {

// Members are closed from the last to the first, which is the order that the library asks for.
class FabricEndpoint : public Endpoint {
 public:
  ~FabricEndpoint() override;

  void poll(std::vector<Completion>& completed) final;
  bool arm(WakeSet& wakes, bool expecting) final;

 protected:
  FabricEndpoint(const fi_info& info, const EndpointOptions& options, bool blocking);

  // Makes `endpoint_` from `info`, binds it to `companion` and the rest, and enables it.
  void open_endpoint(fi_info& info, fid& companion);
  // The descriptor of the registered memory, which must hold `buffer`.
  void* descriptor_for(Bytes buffer) const;
  void* context_for(SlotId slot) { return &contexts_[slot]; }
  // Takes the result of posting an operation. False if the library was busy.
  static bool posted(ssize_t result, const char* call);
  static ByteWriter name_of(fid& endpoint);

  EndpointOptions options_;
  std::vector<fi_context2> contexts_;  // Scratch space that a provider may ask for.
  Owned<fi_info> info_;
  Owned<fid_fabric> fabric_;
  Owned<fid_eq> events_;  // Only for a connected endpoint.
  Owned<fid_domain> domain_;
  Owned<fid_av> addresses_;  // Only for a datagram endpoint.
  Owned<fid_cq> completions_;
  Owned<fid_mr> region_;
  Owned<fid_pep> listener_;  // Only for a connected endpoint that receives.
  Owned<fid_ep> endpoint_;

 private:
  [[noreturn]] void throw_completion_error();

  int wait_descriptor_ = -1;  // -1 if the provider has none; poll() ignores that.
};

std::unique_ptr<Endpoint> make_connected_endpoint(const fi_info& info,
                                                  const EndpointOptions& options, bool blocking);
std::unique_ptr<Endpoint> make_datagram_endpoint(const fi_info& info,
                                                 const EndpointOptions& options, bool blocking);

// True if the provider's completion queues have a descriptor that a thread can sleep on.
bool has_wait_descriptor(fi_info& info);

}  // namespace swell::fabric

#include "transport/ucx/module/ucx_endpoint.hpp"

#include <array>
#include <cstring>
#include <functional>
#include <utility>

#include "transport/core/invariant.hpp"
#include "transport/ucx/module/status.hpp"

namespace swell::ucx {
namespace {

constexpr ucp_tag_t whole_tag = ~ucp_tag_t{0};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

Owned<ucp_mem_h> register_memory(ucp_context_h context, std::span<std::byte> memory) {
  ucp_mem_map_params_t parameters{};
  parameters.field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH;
  parameters.address = memory.data();
  parameters.length = memory.size();
  ucp_mem_h handle = nullptr;
  const ucs_status_t status = ucp_mem_map(context, &parameters, &handle);
  if (status != UCS_OK) throw registration_failed(memory.size(), ucs_status_string(status));
  return {handle, [context](ucp_mem_h mapped) { ucp_mem_unmap(context, mapped); }};
}

Owned<ucp_worker_h> make_worker(ucp_context_h context, uint64_t token) {
  ucp_worker_params_t parameters{};
  parameters.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE | UCP_WORKER_PARAM_FIELD_CLIENT_ID;
  parameters.thread_mode = UCS_THREAD_MODE_SERIALIZED;  // Set up on one thread, run on another.
  parameters.client_id = token;
  ucp_worker_h worker = nullptr;
  check(ucp_worker_create(context, &parameters, &worker), "ucp_worker_create");
  return {worker, ucp_worker_destroy};
}

// Callbacks run inside ucp_worker_progress, and may not throw: they leave notes for poll().
class UcxEndpoint final : public Endpoint {
 public:
  UcxEndpoint(ucp_context_h context, const SocketAddress& local, size_t max_pieces,
              const EndpointOptions& options)
      : options_(options),
        local_(local),
        max_pieces_(max_pieces),
        operations_(options.receives + options.sends, {this}),
        memory_(register_memory(context, options.memory)),
        worker_(make_worker(context, options.token)) {
    check(ucp_worker_get_efd(worker_.get(), &wait_descriptor_), "ucp_worker_get_efd");
    if (options.end == LinkEnd::receiver) listen();
  }

  // The library may touch a buffer until its request completes, and does not fail receives itself.
  ~UcxEndpoint() override {
    stop_listening();
    if (endpoint_) {
      ucp_request_param_t parameters{};
      parameters.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS;
      parameters.flags = UCP_EP_CLOSE_FLAG_FORCE;  // Needs nothing from the peer.
      finish(ucp_ep_close_nbx(endpoint_, &parameters));
    }
    while (ucp_worker_progress(worker_.get()) != 0) {
    }
    // Receives are cancelled last, with no progress afterwards, so that a final message still finds
    // its buffer.
    for (SlotId slot = 0; slot < options_.receives; ++slot) {
      if (void* request = operations_[slot].request) ucp_request_cancel(worker_.get(), request);
    }
    // A receive that was half done can be neither cancelled nor finished.
    for (const Operation& operation : operations_) {
      if (operation.request) ucp_request_free(operation.request);
    }
  }

  ByteWriter address() override {
    ByteWriter out;
    if (!listener_) return out;
    ucp_listener_attr_t attributes{};
    attributes.field_mask = UCP_LISTENER_ATTR_FIELD_SOCKADDR;
    check(ucp_listener_query(listener_.get(), &attributes), "ucp_listener_query");
    out.put_bytes(std::as_bytes(std::span(&attributes.sockaddr, 1)).first(local_.length()));
    return out;
  }

  void connect(Bytes peer_address, uint64_t peer_token) override {
    peer_token_ = peer_token;
    if (listener_) return;
    SocketAddress peer;
    std::memcpy(&peer.storage, peer_address.data(),
                std::min(peer_address.size(), sizeof peer.storage));
    ucp_ep_params_t parameters{};
    parameters.field_mask = UCP_EP_PARAM_FIELD_FLAGS | UCP_EP_PARAM_FIELD_SOCK_ADDR |
                            UCP_EP_PARAM_FIELD_LOCAL_SOCK_ADDR;
    parameters.flags = UCP_EP_PARAMS_FLAGS_CLIENT_SERVER | UCP_EP_PARAMS_FLAGS_SEND_CLIENT_ID;
    parameters.sockaddr = {peer.get(), peer.length()};
    parameters.local_sockaddr = {local_.get(), local_.length()};
    open_endpoint(parameters);
  }

  // Wiring up needs both ends to make progress, so each greets the other while both are polling.
  bool established() override {
    poll(greetings_);
    answer_requests();
    if (endpoint_ && !std::exchange(greeted_, true)) {
      try_receive(options_.memory.first(0), 0);
      try_send(std::array{Bytes(options_.memory.first(0))}, static_cast<SlotId>(options_.receives));
    }
    if (greetings_.size() < 2) return false;
    stop_listening();
    return true;
  }

  bool try_receive(std::span<std::byte> buffer, SlotId slot) override {
    ucp_request_param_t parameters = parameters_for(slot);
    name_region(buffer, parameters);
    parameters.op_attr_mask |= UCP_OP_ATTR_FLAG_NO_IMM_CMPL;
    parameters.cb.recv = [](void* request, ucs_status_t status, const ucp_tag_recv_info_t* info,
                            void* operation) {
      static_cast<Operation*>(operation)->complete(request, status,
                                                   status == UCS_OK ? info->length : 0);
    };
    return started(slot, ucp_tag_recv_nbx(worker_.get(), buffer.data(), buffer.size(),
                                          options_.token, whole_tag, &parameters));
  }

  bool try_send(std::span<const Bytes> pieces, SlotId slot) override {
    ucp_request_param_t parameters = parameters_for(slot);
    parameters.cb.send = [](void* request, ucs_status_t status, void* operation) {
      static_cast<Operation*>(operation)->complete(request, status, 0);
    };
    if (pieces.size() == 1) {
      name_region(pieces[0], parameters);
      return started(slot, ucp_tag_send_nbx(endpoint_, pieces[0].data(), pieces[0].size(),
                                            peer_token_, &parameters));
    }
    std::vector<ucp_dt_iov_t>& list = operations_[slot].list;
    list.clear();
    for (const Bytes piece : pieces)
      list.push_back({const_cast<std::byte*>(piece.data()), piece.size()});
    parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE;
    parameters.datatype = UCP_DATATYPE_IOV;
    return started(slot,
                   ucp_tag_send_nbx(endpoint_, list.data(), list.size(), peer_token_, &parameters));
  }

  size_t max_pieces() const override { return max_pieces_; }

  void poll(std::vector<Completion>& completed) override {
    while (completed_.empty() && ucp_worker_progress(worker_.get()) != 0) {
    }
    if (failure_ == UCS_ERR_MESSAGE_TRUNCATED) throw Malformed("it is longer than a buffer");
    if (failure_ == UCS_ERR_UNREACHABLE) {
      throw Unavailable("UCX has no way to reach the peer; check UCX_TLS and UCX_NET_DEVICES");
    }
    if (failure_ == UCS_ERR_CONNECTION_RESET) throw ConnectionLost("the connection was closed");
    if (failure_ != UCS_OK) throw ConnectionLost(ucs_status_string(failure_));
    completed.insert(completed.end(), completed_.begin(), completed_.end());
    completed_.clear();
  }

  // Even with nothing expected: a send that has completed may still lie in the library's buffer.
  bool arm(WakeSet& wakes, bool /*expecting*/) override {
    if (ucp_worker_progress(worker_.get()) != 0 || !completed_.empty() || failure_ != UCS_OK)
      return false;
    const ucs_status_t status = ucp_worker_arm(worker_.get());
    if (status == UCS_ERR_BUSY) return false;
    check<ConnectionLost>(status, "ucp_worker_arm");
    wakes.watch(wait_descriptor_, POLLIN);
    return true;
  }

 private:
  struct Operation {
    void complete(void* finished, ucs_status_t status, size_t length) {
      if (finished) ucp_request_free(finished);
      request = nullptr;
      under_way = false;
      if (status != UCS_OK) return owner->note_failure(status);
      owner->completed_.push_back({static_cast<SlotId>(this - owner->operations_.data()), length});
    }

    UcxEndpoint* owner;
    void* request = nullptr;
    bool under_way = false;
    std::vector<ucp_dt_iov_t> list = {};  // The library reads it until the send completes.
  };

  void note_failure(ucs_status_t status) {
    if (failure_ == UCS_OK) failure_ = status;
  }

  void name_region(Bytes buffer, ucp_request_param_t& parameters) const {
    ensure(lies_within(buffer, options_.memory), "a posted buffer is registered");
    parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_MEMH;
    parameters.memh = memory_.get();
  }

  ucp_request_param_t parameters_for(SlotId slot) {
    operations_[slot].under_way = true;
    ucp_request_param_t parameters{};
    parameters.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA;
    parameters.user_data = &operations_[slot];
    return parameters;
  }

  // UCX is never busy: it queues. A null result is a completion that no callback will report, and
  // a callback may have run before the call returned.
  bool started(SlotId slot, ucs_status_ptr_t result) {
    Operation& operation = operations_[slot];
    if (!UCS_PTR_IS_PTR(result)) {
      operation.complete(nullptr, UCS_PTR_STATUS(result), 0);
    } else if (operation.under_way) {
      operation.request = result;
    }
    return true;
  }

  void finish(ucs_status_ptr_t result) {
    if (!UCS_PTR_IS_PTR(result)) return;
    while (ucp_request_check_status(result) == UCS_INPROGRESS) ucp_worker_progress(worker_.get());
    ucp_request_free(result);
  }

  void listen() {
    ucp_listener_params_t parameters{};
    parameters.field_mask =
        UCP_LISTENER_PARAM_FIELD_SOCK_ADDR | UCP_LISTENER_PARAM_FIELD_CONN_HANDLER;
    parameters.sockaddr = {local_.get(), local_.length()};
    parameters.conn_handler = {[](ucp_conn_request_h request, void* self) {
                                 static_cast<UcxEndpoint*>(self)->requests_.push_back(request);
                               },
                               this};
    ucp_listener_h listener = nullptr;
    check(ucp_listener_create(worker_.get(), &parameters, &listener), "ucp_listener_create");
    listener_ = {listener, ucp_listener_destroy};
  }

  void answer_requests() {
    while (!requests_.empty()) {
      ucp_ep_params_t parameters{};
      parameters.field_mask = UCP_EP_PARAM_FIELD_CONN_REQUEST;
      parameters.conn_request = requests_.back();
      requests_.pop_back();
      ucp_conn_request_attr_t caller{};
      caller.field_mask = UCP_CONN_REQUEST_ATTR_FIELD_CLIENT_ID;
      if (!endpoint_ && ucp_conn_request_query(parameters.conn_request, &caller) == UCS_OK &&
          caller.client_id == peer_token_) {
        open_endpoint(parameters);
      } else {
        ucp_listener_reject(listener_.get(), parameters.conn_request);
      }
    }
  }

  void stop_listening() {
    for (ucp_conn_request_h request : std::exchange(requests_, {}))
      ucp_listener_reject(listener_.get(), request);
    listener_.reset();
  }

  // Handling a peer's errors also leaves out the shared-memory lanes, on which a sender spins.
  void open_endpoint(ucp_ep_params_t parameters) {
    parameters.field_mask |= UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE | UCP_EP_PARAM_FIELD_ERR_HANDLER;
    parameters.err_mode = UCP_ERR_HANDLING_MODE_PEER;
    parameters.err_handler = {[](void* self, ucp_ep_h /*endpoint*/, ucs_status_t status) {
                                static_cast<UcxEndpoint*>(self)->note_failure(status);
                              },
                              this};
    ucp_ep_h endpoint = nullptr;
    check<ConnectionLost>(ucp_ep_create(worker_.get(), &parameters, &endpoint), "ucp_ep_create");
    endpoint_ = endpoint;
  }

  EndpointOptions options_;
  SocketAddress local_;
  size_t max_pieces_;
  uint64_t peer_token_ = 0;
  std::vector<Operation> operations_;
  std::vector<Completion> completed_;
  std::vector<Completion> greetings_;
  std::vector<ucp_conn_request_h> requests_;
  ucs_status_t failure_ = UCS_OK;
  bool greeted_ = false;

  Owned<ucp_mem_h> memory_;
  Owned<ucp_worker_h> worker_;
  Owned<ucp_listener_h> listener_;
  ucp_ep_h endpoint_ = nullptr;
  int wait_descriptor_ = -1;
};

}  // namespace

std::unique_ptr<Endpoint> make_endpoint(ucp_context_h context, const SocketAddress& local,
                                        size_t max_pieces, const EndpointOptions& options) {
  return std::make_unique<UcxEndpoint>(context, local, max_pieces, options);
}

}  // namespace swell::ucx

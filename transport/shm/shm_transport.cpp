#include "transport/shm/shm_transport.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "transport/core/log.hpp"
#include "transport/core/setup_message.hpp"
#include "transport/shm/allowance.hpp"
#include "transport/shm/invitation.hpp"
#include "transport/shm/parcel.hpp"
#include "transport/shm/shm_connection.hpp"

namespace swell::shm {
namespace {

using MakeWriter = std::function<std::shared_ptr<Writer>()>;

// Every frame that has credit fits, so a link waits for credit and never for the cap. The two extra
// generations are the one being filled and the one that the reader has not yet released.
Sizes sizes_for(LinkEnd end, const LinkOptions& link) {
  constexpr size_t grant_bytes = 64;
  constexpr size_t usual_generation_bytes = size_t{256} << 10;
  const size_t frame_bytes = end == LinkEnd::sender ? link.frame_bytes : grant_bytes;
  const size_t frames = std::clamp<size_t>(usual_generation_bytes / frame_bytes, 1, link.buffers);
  const size_t generation = Writer::generation_for(frames, frame_bytes);
  const size_t cap = ((link.buffers + frames - 1) / frames + 2) * generation;
  return {generation, cap, cap};
}

struct Verdict {
  uint8_t has_memory;             // 1 if this end has mapped the other's channel.
  std::array<char, 127> trouble;  // Why not, if known. The last byte is 0.
};

// On the link's socket, the sender sends an Invitation, and then each end its Verdict.
// Nothing else is sent, so the socket is still fit for the fallback.
class ShmOpening final : public Opening {
 public:
  ShmOpening(Socket socket, LinkEnd end, MakeWriter make_writer,
             std::shared_ptr<PageDirectory> directory, size_t frame_bytes, Transport* fallback,
             std::string trouble)
      : socket_(std::move(socket)),
        end_(end),
        make_writer_(std::move(make_writer)),
        directory_(std::move(directory)),
        frame_bytes_(frame_bytes),
        fallback_(fallback),
        trouble_(std::move(trouble)) {
    if (end != LinkEnd::sender) return;
    if (trouble_.empty()) attempt([this] { host_.emplace(); });
    send_setup_message(socket_, host_ ? host_->invitation() : Invitation());
  }

  std::unique_ptr<Connection> poll() override {
    if (fallen_back_) return fallen_back_->poll();
    if (end_ == LinkEnd::receiver && !invitation_.poll(socket_)) return nullptr;
    const bool answered = peer_.poll(socket_);
    if (!told_) {
      if (trouble_.empty() && !(answered && peer_.message.has_memory == 0)) {
        attempt([this] { exchange_memory(); });
        if (trouble_.empty() && !in_) return nullptr;
      }
      Verdict verdict{in_.has_value(), {}};
      trouble_.copy(verdict.trouble.data(), verdict.trouble.size() - 1);
      send_setup_message(socket_, verdict);
      told_ = true;
    }
    if (!answered) return nullptr;
    if (in_ && peer_.message.has_memory != 0) {
      return std::make_unique<ShmConnection>(std::move(out_), std::move(*in_), std::move(local_),
                                             directory_, frame_bytes_);
    }
    fall_back();
    return fallen_back_->poll();
  }

 private:
  template <class Step>
  void attempt(Step step) {
    try {
      step();
    } catch (const std::runtime_error& error) {
      trouble_ = error.what();
    }
  }

  void exchange_memory() {
    constexpr std::array<std::byte, 1> filler{};
    if (!local_) {
      if (!host_ && invitation_.message.name == Token()) return;  // Declined; the verdict says why.
      if (!host_ && !guest_) guest_.emplace(invitation_.message);
      local_ = host_ ? host_->poll() : guest_->poll();
      if (!local_) return;
      out_ = std::make_unique<ReaderSlot>(make_writer_());
      send_parcel(local_, filler, {std::exchange(out_->reader_socket, {}).get()});
    }
    std::array<std::byte, 1> byte{};
    if (auto parcel = receive_parcel(local_, byte, 1)) in_.emplace(std::move(parcel->front()));
  }

  void fall_back() {
    peer_.message.trouble.back() = 0;
    if (trouble_.empty()) trouble_ = peer_.message.trouble.data();
    if (!fallback_) {
      throw Unavailable("the nodes cannot share memory: " + trouble_ +
                        "; set runtime.transport to auto or tcp");
    }
    log_debug("a link does without shared memory: {}", trouble_);
    out_.reset();
    fallen_back_ = fallback_->open(std::move(socket_), end_, std::nullopt);
  }

  Socket socket_;
  LinkEnd end_;
  MakeWriter make_writer_;
  std::shared_ptr<PageDirectory> directory_;
  size_t frame_bytes_;
  Transport* fallback_;

  SetupMessage<Invitation> invitation_;
  std::optional<Host> host_;
  std::optional<Guest> guest_;
  Descriptor local_;
  std::unique_ptr<ReaderSlot> out_;
  std::optional<Reader> in_;
  std::string trouble_;
  bool told_ = false;
  SetupMessage<Verdict> peer_;
  std::unique_ptr<Opening> fallen_back_;
};

class ShmTransport final : public Transport {
 public:
  ShmTransport(const TransportOptions& options, std::unique_ptr<Transport> fallback)
      : options_(options.link),
        fallback_(std::move(fallback)),
        allowance_(options.descriptors_needed) {}

  std::unique_ptr<Opening> open(Socket socket, LinkEnd end,
                                std::optional<uint32_t> stream) override {
    const auto make_writer = [this, end, stream] {
      const bool is_shared = stream && end == LinkEnd::sender;
      std::shared_ptr<Writer> writer = is_shared ? streams_[*stream].lock() : nullptr;
      if (!writer)
        writer = std::make_shared<Writer>(sizes_for(end, options_), Writer::DeadReaders::kept);
      if (is_shared) streams_[*stream] = writer;
      return writer;
    };
    return std::make_unique<ShmOpening>(
        std::move(socket), end, make_writer, directory_, options_.frame_bytes, fallback_.get(),
        fallback_ ? allowance_.take_link((1 + max_lent_memories) *
                                         sizes_for(LinkEnd::sender, options_).cap)
                  : "");
  }
  bool can_block() const override { return true; }
  std::string describe() const override { return "anonymous shared memory, within a host"; }

 private:
  LinkOptions options_;
  std::unique_ptr<Transport> fallback_;
  Allowance allowance_;
  std::shared_ptr<PageDirectory> directory_ = std::make_shared<PageDirectory>();
  std::map<uint32_t, std::weak_ptr<Writer>> streams_;
};

}  // namespace
}  // namespace swell::shm

namespace swell {

std::unique_ptr<Transport> make_shm_transport(const TransportOptions& options,
                                              std::unique_ptr<Transport> fallback) {
  return std::make_unique<shm::ShmTransport>(options, std::move(fallback));
}

}  // namespace swell

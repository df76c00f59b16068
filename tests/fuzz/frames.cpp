// Any bytes on a link are refused as malformed, or give batches that can be read and packed again.
// The same bytes are also played to a sender, as grants, and read as the schema of a source.
#include "engine/wire/encoding.hpp"
#include "engine/wire/packer.hpp"
#include "engine/wire/unpacker.hpp"
#include "tests/fuzz/scripted_stream.hpp"
#include "transport/link/link_receiver.hpp"
#include "transport/link/link_sender.hpp"
#include "transport/resume/resumable.hpp"
#include "transport/tcp/tcp_transport.hpp"

namespace swell::fuzz {
namespace {

constexpr LinkOptions options{.buffers = 8, .every = 2, .frame_bytes = 512};

void receive(const Schema& schema, Socket socket) {
  Doorbell bell;
  Lane<Message> lane("", {}, bell, bell);
  StreamOutlet out;
  out.connect(lane);
  out.bind(schema);
  Unpacker unpacker(out);
  Outlet<Frame> nowhere;
  Packer packer(128, true, nowhere);
  LinkReceiver link(make_tcp_connection(std::move(socket), options.frame_bytes), 0, options, bell);
  for (std::vector<Frame> frames;;) {
    link.grant();
    link.receive(frames);
    for (Frame& frame : frames) unpacker.unpack(std::move(frame));
    for (out.publish(); lane.has_item(); lane.release()) {
      Message message = lane.pop();
      // Without its first row it must be copied, which reads every byte that it claims to have.
      if (auto* batch = std::get_if<Batch>(&message); batch && batch->size() > 1)
        *batch = batch->slice(1, batch->size() - 1);
      packer.pack(message);
      packer.flush();
    }
  }
}

void send(const uint8_t* data, size_t size) {
  const auto replacement = std::make_shared<Replacement>();
  replacement->offer(scripted(data, size));
  LinkCounters counters;
  LinkSender link(make_resumable(LinkEnd::sender, replacement, options.frame_bytes), 0, options,
                  counters);
  for (int round = 0; round < 64; ++round) {
    if (round == 32) replacement->offer(scripted(data + size / 2, size - size / 2));
    if (link.make_room({})) link.send({{.confirm = static_cast<Confirm>(round % 2)}, {}});
    link.flush();
  }
}

template <class Play>
void unless_refused(Play play) try {
  play();
} catch (const Malformed&) {
  return;
} catch (const ConnectionLost&) {
  return;
}

}  // namespace
}  // namespace swell::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace swell::fuzz;
  using enum swell::TypeId;
  const swell::Schema plain{{{"b", boolean}, {"n", int64}, {"s", string}}};
  const swell::Schema timed{{}, false, {swell::HiddenColumn::event_time}};
  for (const auto& schema : {plain, timed})
    unless_refused([&] { receive(schema, scripted(data, size)); });
  unless_refused([=] {
    swell::ByteReader in(std::as_bytes(std::span(data, size)));
    swell::decode_schema(in);
  });
  unless_refused([=] { send(data, size); });
  return 0;
}

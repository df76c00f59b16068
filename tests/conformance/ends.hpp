// The two ends of a link, driven as a node's threads drive them: step, arm, and only then sleep.
#pragma once

#include <algorithm>
#include <cstring>
#include <deque>
#include <functional>

#include "tests/catch.hpp"
#include "tests/conformance/rig.hpp"
#include "transport/link/link_receiver.hpp"
#include "transport/link/link_sender.hpp"

namespace swell::conformance {

// No two frames, and no two places in one, are alike.
inline std::vector<std::byte> content(uint32_t stream, FrameNumber number, size_t length) {
  constexpr size_t period = 251;
  std::vector<std::byte> bytes(length);
  for (size_t i = 0; i < std::min(length, period); ++i)
    bytes[i] = static_cast<std::byte>(i + number * 7 + stream);
  for (size_t done = period; done < length; done *= 2)
    std::memcpy(&bytes[done], bytes.data(), std::min(done, length - done));
  return bytes;
}

struct End {
  virtual ~End() = default;
  virtual bool step() = 0;
  virtual bool arm(WakeSet& wakes) = 0;
};

struct Sending final : End {
  Sending(std::unique_ptr<Connection> connection, uint32_t id, const LinkOptions& options)
      : stream(id), link(std::move(connection), id, options, counters) {}

  bool step() override {
    while (!lengths.empty() && link.make_room({})) {
      link.send(make_frame(lengths.front()));
      lengths.pop_front();
    }
    return link.flush();
  }
  bool arm(WakeSet& wakes) override { return link.arm(wakes, !lengths.empty()); }

  // Every other frame is in uneven pieces. The pool reuses a buffer as soon as its lease goes.
  Frame make_frame(size_t length) {
    const FrameNumber number = counters.frames.get();
    constexpr size_t piece_count = 5;
    Buffer buffer = pool.take(length + piece_count * sizeof(Bytes));
    Bytes rest = buffer.bytes().first(length);
    const std::span pieces(reinterpret_cast<Bytes*>(
                               copy_bytes(content(stream, number, length), buffer.bytes()).data()),
                           number % 2 * piece_count);
    for (size_t i = pieces.size(); i-- > 0;) {
      pieces[i] = rest.last(i % 2 == 0 ? rest.size() / 3 : std::min<size_t>(rest.size(), 5));
      rest = rest.first(rest.size() - pieces[i].size());
    }
    return {{.length = static_cast<uint32_t>(length)}, rest, pieces, buffer.into_lease()};
  }

  uint32_t stream;
  std::deque<size_t> lengths;  // The lengths of the frames that are still to send.
  BufferPool pool;
  LinkCounters counters;
  LinkSender link;
};

struct Receiving final : End {
  Receiving(std::unique_ptr<Connection> connection, uint32_t id, const LinkOptions& options)
      : stream(id), link(std::move(connection), id, options, bell) {}

  bool step() override {
    std::vector<Frame> frames;
    const bool moved = reading && link.receive(frames);
    std::ranges::move(frames, std::back_inserter(held));
    release(hold);
    return link.grant() || moved;
  }
  bool arm(WakeSet& wakes) override { return link.arm(wakes, reading); }

  // A frame is checked only as it is released, so that one written over meanwhile shows.
  void release(size_t keep) {
    for (; held.size() > keep; held.pop_front()) {
      const Bytes body = held.front().body;
      const std::vector<std::byte> sent = content(stream, lengths.size(), body.size());
      REQUIRE((body.empty() || std::memcmp(body.data(), sent.data(), body.size()) == 0));
      lengths.push_back(body.size());
    }
  }

  uint32_t stream;
  bool reading = true;
  size_t hold = 0;  // So many of the latest frames keep their credit.
  Doorbell bell;
  LinkReceiver link;
  std::deque<Frame> held;
  std::deque<size_t> lengths;  // The lengths of the frames that were released.
};

inline void run_until(Rig& rig, const std::vector<End*>& ends, const std::function<bool()>& done) {
  for (Instant deadline = Clock::now() + 2 * patience; !done();) {
    if (Clock::now() > deadline) FAIL("it never happened");
    bool moved = false;
    for (End* end : ends) moved |= end->step();
    if (moved) deadline = Clock::now() + 2 * patience;
    WakeSet wakes;
    const auto arm = [&wakes](End* end) { return end->arm(wakes); };
    if (!moved && !done() && std::ranges::all_of(ends, arm) && !rig.sleep(wakes)) {
      FAIL("every end is asleep, and nothing wakes one");
    }
  }
}

}  // namespace swell::conformance

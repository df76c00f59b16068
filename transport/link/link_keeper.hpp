// Watches a node's TCP links from the control thread, since their own threads may not touch them
// for a long time, and hands each the connections that replace it. A link is its sender's to mend.
#pragma once

#include <map>
#include <optional>

#include "transport/link/event_loop.hpp"
#include "transport/link/handshake.hpp"
#include "transport/link/resumable.hpp"

namespace swell {

class LinkKeeper {
 public:
  struct Handlers {
    std::function<void(const ConnectionId&)> broken;
    // It has been broken for the whole of peer_timeout.
    std::function<void(const ConnectionId&)> lost;
  };

  LinkKeeper(EventLoop& loop, uint32_t self, Duration peer_timeout, Handlers handlers);

  std::unique_ptr<Connection> keep(const ConnectionId& id, Socket socket, size_t frame_bytes);
  bool keeps(const ConnectionId& id) const { return links_.contains(id); }
  // Ring the link's thread afterwards.
  void replace(const ConnectionId& id, Socket socket);

  // No link is needed any more, so none is mended.
  void stop() { links_.clear(); }

 private:
  struct Kept {
    std::shared_ptr<Replacement> handover = std::make_shared<Replacement>();
    Socket socket;     // At its sender, while it is whole.
    Cancellable wait;  // For its hang-up, or else for its deadline.
    Instant made = {};
    std::optional<Instant> broken_since;  // When it was last broken.
    // Since when it has broken again and again with no frame getting through.
    Instant stuck_since = {};
    FrameNumber confirmed = 0;  // By then.
    Cancellable pause;          // Before it is mended.
  };

  void look_for_silence();
  void on_break(const ConnectionId& id, Instant since);

  EventLoop& loop_;
  uint32_t self_;
  Duration peer_timeout_;
  Handlers handlers_;
  std::map<ConnectionId, Kept> links_;
  bool looking_ = false;
};

}  // namespace swell

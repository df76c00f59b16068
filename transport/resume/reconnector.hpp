// The control thread's half of resumption. It notices that a TCP link has broken, has it dialled
// again, and passes the new socket to the link's resumable connection. A link's own thread cannot
// do that, since it may not touch the socket for a long time. Only a link's sender watches it.
#pragma once

#include <map>
#include <optional>

#include "transport/handshake/connection_manager.hpp"
#include "transport/resume/resumable.hpp"

namespace swell {

class Reconnector {
 public:
  // Called when a link to `node` has been broken for the whole of peer_timeout.
  using OnLost = std::function<void(uint32_t node, const std::string& reason)>;

  // `membership` and `connections` must outlive it.
  Reconnector(EventLoop& loop, const Membership& membership, ConnectionManager& connections,
              OnLost lost);

  // Makes a resumable connection on a link's first socket, and watches the link from now on.
  std::unique_ptr<Connection> keep(const ConnectionId& id, Socket socket, size_t frame_bytes);

  // Has a broken link or control connection made again.
  void reconnect(const ConnectionId& id);

  // Call it with every new socket. True if the socket has gone to a link given to keep(), whose
  // thread the caller must then wake.
  bool on_connected(const ConnectionId& id, const Socket& socket);

  // Stops watching the links, once the run no longer needs them.
  void stop();

 private:
  struct WatchedLink {
    std::shared_ptr<Replacement> replacement = std::make_shared<Replacement>();
    Socket socket;     // Set only at the sender, and only while the link is not broken.
    Cancellable wait;  // For the socket's hang-up or, while the link is broken, for its deadline.
    Instant connected_at = {};
    std::optional<Instant> broken_at;  // The start of the latest break.
    // The start of the present series of breaks between which no frame got through.
    Instant stuck_since = {};
    FrameNumber acknowledged = 0;  // The count at the latest break.
    Cancellable backoff;           // Delays the next dial.
  };

  void replace_socket(const ConnectionId& id, Socket socket);
  void check_for_silence();
  void on_break(const ConnectionId& id, Instant since);
  void log_recovery(const ConnectionId& id);

  EventLoop& loop_;
  const Membership& us_;
  ConnectionManager& connections_;
  OnLost lost_;
  std::map<ConnectionId, WatchedLink> links_;
  std::map<ConnectionId, Instant> reconnecting_since_;
  Instant log_quiet_until_{};  // A storm of breaks must not flood the log.
  bool checks_for_silence_ = false;
  bool stopped_ = false;
};

}  // namespace swell

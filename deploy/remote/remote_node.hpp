// The local end of a session: the ssh or srun process that runs one node's agent, and its reports.
#pragma once

#include "deploy/launch/child.hpp"
#include "deploy/launch/subprocess.hpp"
#include "deploy/remote/row_relay.hpp"
#include "deploy/remote/session.hpp"
#include "deploy/remote/streams.hpp"

namespace swell {

class RemoteNode {
 public:
  struct Handlers {
    std::function<void(std::string_view line)> logged;
    std::function<void(size_t bytes)> took_input;
    std::function<void(const Failure&)> output_failed;
    // Called once the session has ended and the node's last row has been written.
    std::function<void(const std::optional<Outcome>&, const std::optional<std::string>& death)>
        ended;
    std::function<void()> logged_in;
  };

  // `rows_are_csv` is empty if the node writes no rows to standard output.
  RemoteNode(ControlLoop& loop, Command command, std::optional<bool> rows_are_csv,
             Handlers handlers);

  void send(const Order& order) { orders_.write(order.encode()); }
  void beat();
  void abort() { orders_.close(); }
  void kill();

  // The node's latest statistics, or null.
  Json figures() const;

 private:
  Command connected(Command command) const;
  void on_line(std::string_view line);
  void on_echo(int64_t sent_ns, int64_t clock_ns);
  void end_if_done();

  Handlers handlers_;
  std::string launcher_;
  bool has_rows_;
  Pipe input_;
  Pipe output_;
  Pipe errors_;
  Subprocess process_;
  Outbox orders_;
  std::optional<RowRelay> rows_;
  Json figures_;
  std::optional<Outcome> outcome_;
  std::optional<std::string> death_;
  bool session_ended_ = false;
  int echoes_ = 0;
  int64_t least_round_trip_ns_ = INT64_MAX;
  int64_t clock_offset_ns_ = 0;  // The host's clock minus ours, from the fastest echo.
};

}  // namespace swell

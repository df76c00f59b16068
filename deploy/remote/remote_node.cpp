#include "deploy/remote/remote_node.hpp"

#include <sys/wait.h>

#include <csignal>

#include <fmt/format.h>

#include "engine/run/wall_clock.hpp"

namespace swell {
namespace {

constexpr int echoes_at_start = 5;

int64_t unix_now_ns() { return WallClock::of_system().unix_ns(Clock::now()); }

}  // namespace

RemoteNode::RemoteNode(ControlLoop& loop, Command command, std::optional<bool> rows_are_csv,
                       Handlers handlers)
    : handlers_(std::move(handlers)),
      launcher_(command.words[0]),
      has_rows_(rows_are_csv.has_value()),
      process_(connected(std::move(command))),
      orders_(loop, std::move(input_.writer)) {
  input_.reader = {};
  output_.writer = {};
  errors_.writer = {};
  read_lines(
      loop, errors_.reader, [this](std::string_view line) { on_line(line); },
      [this] {
        session_ended_ = true;
        end_if_done();
      });
  if (!rows_are_csv) return;
  rows_.emplace(std::move(output_.reader), *rows_are_csv, [this, &loop](const auto& failure) {
    loop.post([this, failure] {
      if (failure) handlers_.output_failed(*failure);
      rows_.reset();
      end_if_done();
    });
  });
}

Command RemoteNode::connected(Command command) const {
  command.input = input_.reader.get();
  command.output = has_rows_ ? output_.writer.get() : -1;
  command.errors = errors_.writer.get();
  return command;
}

void RemoteNode::beat() { send({Order::Kind::beat, std::to_string(unix_now_ns())}); }

// Does not wait for the pipes to close, since a child of ssh, such as a ProxyCommand, may keep them
// open.
void RemoteNode::kill() {
  process_.signal(SIGKILL);
  session_ended_ = true;
  rows_.reset();
  end_if_done();
}

void RemoteNode::on_line(std::string_view line) {
  const size_t mark = line.find(report_mark);
  const Json report = mark == std::string_view::npos
                          ? Json()
                          : Json::parse(line.substr(mark + report_mark.size()), nullptr, false);
  if (!report.is_object()) return handlers_.logged(line);
  if (report.contains("figures")) figures_ = report["figures"];
  if (report.contains("signal")) outcome_ = outcome_in(report);
  if (report.contains("death")) death_ = report["death"].get<std::string>();
  if (report.contains("taken")) handlers_.took_input(report["taken"]);
  if (report.contains("echo")) on_echo(report["echo"], report["clock"]);
}

void RemoteNode::on_echo(int64_t sent_ns, int64_t clock_ns) {
  if (const int64_t round_trip = unix_now_ns() - sent_ns; round_trip < least_round_trip_ns_) {
    least_round_trip_ns_ = round_trip;
    clock_offset_ns_ = clock_ns - (sent_ns + round_trip / 2);
  }
  if (++echoes_ < echoes_at_start) beat();
  if (echoes_ == 1) handlers_.logged_in();
}

void RemoteNode::end_if_done() {
  if (!session_ended_ || rows_ || !handlers_.ended) return;
  // Even after its last report, a session that ends badly may have lost rows.
  const int status = process_.wait();
  if (!death_ && (!outcome_ || (status != 0 && has_rows_)))
    death_ = fmt::format("was cut off: {} {}", launcher_, describe_exit(status));
  std::exchange(handlers_.ended, nullptr)(outcome_, death_);
}

Json RemoteNode::figures() const {
  Json figures = figures_;
  if (!figures.is_null() && echoes_ > 0)
    figures["nodes"].front()["clock_offset_ms"] = static_cast<double>(clock_offset_ns_) / 1e6;
  return figures;
}

}  // namespace swell

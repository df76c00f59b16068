#include "engine/control/lifecycle.hpp"

#include <algorithm>
#include <utility>

#include "data/match.hpp"

namespace swell {

ByteWriter Notice::encode() const {
  ByteWriter out;
  out.put(kind);
  out.put(value);
  out.put_text(text);
  return out;
}

Notice Notice::decode(Bytes bytes) {
  ByteReader in(bytes);
  Notice notice{in.get_enum(Kind::checkpoint, "notice"), in.get<uint32_t>(), in.get_text()};
  if (notice.kind == Kind::failed && notice.value > static_cast<uint32_t>(Failure::Kind::aborted))
    throw Malformed("an unknown kind of failure");
  return notice;
}

Lifecycle::Lifecycle(size_t nodes, size_t gates, Effects& effects, Coordinator* coordinator)
    : effects_(effects),
      coordinator_(coordinator),
      unbound_nodes_(gates, nodes),
      undrained_nodes_(nodes),
      unfinished_nodes_(nodes) {}

void Lifecycle::on_event(const Event& event) {
  using enum Notice::Kind;
  match(
      event, [this](const Sampled& sources) { announce({sampled, 0, sources.report}); },
      [this](const Bound& parts) {
        if (coordinator_) coordinator_->on_bound_here();
        announce({bound, parts.gate});
      },
      [this](const CheckpointStep& step) {
        if (over_) return;
        coordinator_->on_step(step);
        conclude_if_committed();
      },
      [this](const LimitEnded&) { announce({limit_ended}); },
      [this](const Drained&) { announce({drained, stop_signal_}); },
      [this](const Failure& failure) { announce(failure); });
}

void Lifecycle::on_signal(int signal) {
  if (stop_signal_ == 0) announce({Notice::Kind::stop, static_cast<uint32_t>(signal)});
}

void Lifecycle::announce(const Notice& notice) {
  if (over_) return;
  effects_.tell_others(notice);
  on_notice(notice);
}

void Lifecycle::announce(const Failure& failure) {
  announce({Notice::Kind::failed, static_cast<uint32_t>(failure.kind), failure.message});
}

void Lifecycle::on_notice(const Notice& notice) {
  if (over_) return;
  switch (notice.kind) {
    case Notice::Kind::sampled:
      return effects_.on_report(notice.text);
    case Notice::Kind::bound:
      return on_bound(notice.value);
    case Notice::Kind::stop:
      stop_signal_ = notice.value;
      if (!coordinator_ || !coordinator_->suspends()) return effects_.stop_sources();
      coordinator_->suspend(stop_signal_);
      return conclude_if_committed();
    case Notice::Kind::resumed:
      return effects_.on_resumed(notice.text);
    case Notice::Kind::checkpoint:
      if (!coordinator_) throw Malformed("a notice about a checkpoint");
      coordinator_->on_notice(notice.text);
      return conclude_if_committed();
    case Notice::Kind::limit_ended:
      if (running_limits_ == 0) throw Malformed("a notice about a limit that is not running");
      if (--running_limits_ == 0) effects_.stop_sources();
      return;
    case Notice::Kind::failed:
      return on_failure({static_cast<Failure::Kind>(notice.value), notice.text});
    case Notice::Kind::drained:
      // A stop counts only through this notice, since it may reach a node that has committed.
      outcome_.signal = std::max(outcome_.signal, static_cast<int>(notice.value));
      if (--undrained_nodes_ == 0) on_all_drained();
      return;
    case Notice::Kind::done:
      over_ = --unfinished_nodes_ == 0;
  }
}

void Lifecycle::on_bound(GateId gate) {
  if (gate >= unbound_nodes_.size() || unbound_nodes_[gate] == 0) {
    throw Malformed("a notice about a gate that is not closed");
  }
  if (--unbound_nodes_[gate] > 0) return;
  effects_.open_gate(gate);
  if (coordinator_) coordinator_->on_gate_open(gate);
}

void Lifecycle::on_failure(const Failure& failure) {
  if (coordinator_) coordinator_->halt();
  // A bad row promises the rows before it, so a fault that breaks the promise is told as well.
  if (!outcome_.failure) {
    outcome_.failure = failure;
  } else if (failure.kind == Failure::Kind::fault || failure.kind == Failure::Kind::lost_peer) {
    outcome_.failure->message += "; then " + failure.message;
  }
  if (failure.kind == Failure::Kind::row) {
    effects_.stop_sources();
  } else {
    over_ = true;
  }
}

void Lifecycle::on_all_drained() {
  if (coordinator_ && !outcome_.failure)
    return coordinator_->on_all_drained(static_cast<uint32_t>(outcome_.signal));
  conclude(!outcome_.failure && outcome_.signal == 0);
}

void Lifecycle::conclude_if_committed() {
  if (!coordinator_->is_over()) return;
  outcome_.signal = std::max(outcome_.signal, static_cast<int>(coordinator_->signal()));
  conclude(!outcome_.failure && coordinator_->signal() == 0);
}

void Lifecycle::conclude(bool has_succeeded) {
  if (std::exchange(is_done_, true)) return;
  if (const auto failure = has_succeeded ? effects_.succeed() : std::nullopt) announce(*failure);
  announce({Notice::Kind::done});
}

}  // namespace swell

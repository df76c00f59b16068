#include "engine/control/lifecycle.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace swell {

ByteWriter Notice::encode() const {
  ByteWriter out;
  out.put(kind);
  out.put(value);
  out.put(failure.kind);
  out.put_text(failure.message);
  return out;
}

Notice Notice::decode(Bytes bytes) {
  ByteReader in(bytes);
  return {in.get_enum(Kind::done, "notice"), in.get<uint32_t>(),
          Failure{in.get_enum(Failure::Kind::aborted, "failure"), in.get_text()}};
}

Lifecycle::Lifecycle(const Graph& graph, NodeId self, Effects& effects)
    : graph_(graph),
      effects_(effects),
      gates_(graph.gates()),
      undrained_nodes_(graph.nodes.size()),
      unfinished_nodes_(graph.nodes.size()) {
  std::set<std::pair<GateId, NodeId>> seen;
  for (const Part& part : graph.parts) {
    if (seen.emplace(part.gate, part.node).second) ++gates_[part.gate].unbound_nodes;
    if (part.node != self) continue;
    ++gates_[part.gate].unbound_here;
    ++running_here_;
  }
}

void Lifecycle::on_event(const Event& event) {
  if (const auto* bound = std::get_if<PartBound>(&event)) {
    const GateId gate = graph_.parts[bound->part].gate;
    if (--gates_[gate].unbound_here == 0) announce({Notice::Kind::bound, gate});
  } else if (const auto* failure = std::get_if<Failure>(&event)) {
    announce({Notice::Kind::failed, 0, *failure});
  } else if (--running_here_ == 0) {
    announce({Notice::Kind::drained, stop_signal_});
  }
}

void Lifecycle::on_signal(int signal) {
  if (stop_signal_ == 0) announce({Notice::Kind::stop, static_cast<uint32_t>(signal)});
}

void Lifecycle::announce(const Notice& notice) {
  if (over_) return;
  effects_.tell_others(notice);
  on_notice(notice);
}

void Lifecycle::on_notice(const Notice& notice) {
  if (over_) return;
  switch (notice.kind) {
    case Notice::Kind::bound:
      return on_bound(notice.value);
    case Notice::Kind::stop:
      stop_signal_ = notice.value;
      return effects_.stop_sources();
    case Notice::Kind::failed:
      return on_failure(notice.failure);
    case Notice::Kind::drained:
      // A stop counts only through these, since it may reach some nodes after they have committed.
      outcome_.signal = std::max(outcome_.signal, static_cast<int>(notice.value));
      if (--undrained_nodes_ == 0) on_all_drained();
      return;
    case Notice::Kind::done:
      over_ = --unfinished_nodes_ == 0;
  }
}

void Lifecycle::on_bound(GateId gate) {
  if (gate >= gates_.size() || gates_[gate].unbound_nodes == 0) {
    throw Malformed("a notice about a gate that is not closed");
  }
  if (--gates_[gate].unbound_nodes > 0 || gates_[0].unbound_nodes > 0) return;
  for (GateId other = 0; other < gates_.size(); ++other) {
    const bool was_waiting = other == gate || gate == 0;
    if (was_waiting && gates_[other].unbound_nodes == 0) effects_.open_gate(other);
  }
}

void Lifecycle::on_failure(const Failure& failure) {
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
  if (!outcome_.failure && outcome_.signal == 0) {
    if (const auto failure = effects_.commit()) announce({Notice::Kind::failed, 0, *failure});
  }
  announce({Notice::Kind::done});
}

}  // namespace swell

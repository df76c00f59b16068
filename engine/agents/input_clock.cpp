#include "engine/agents/input_clock.hpp"

namespace swell {

InputClock::InputClock(size_t inputs, const WatermarkAlignment& alignment, size_t lead_bytes)
    : may_pause_(alignment.may_pause), lead_bytes_(lead_bytes) {
  for (Port port = 0; port < inputs; ++port)
    inputs_.push_back({alignment.groups.empty() ? port : alignment.groups[port]});
}

void InputClock::on_watermark(Port port, Watermark watermark) {
  Input& input = inputs_[port];
  input.watermark = watermark;
  if (watermark.idle) {
    input.ahead.clear();
  } else if (may_pause_ &&
             (input.ahead.empty() || input.bytes > input.ahead.back().bytes + lead_bytes_ / 16)) {
    input.ahead.push_back({watermark.time, input.bytes});
  }
  combine();
}

void InputClock::on_end(Port port, bool finished) {
  Input& input = inputs_[port];
  input.ended = true;
  if (finished) finished_at_ = std::max(finished_at_, input.watermark.time);
  idle_from_.reset();
  input.watermark = {finished ? max_time : input.watermark.time, finished};
  combine();
}

void InputClock::combine() {
  groups_.assign(inputs_.size(), {max_time, true});
  // The least watermark of the inputs that are neither idle nor ended.
  EventTime slowest = max_time;
  for (const Input& input : inputs_) {
    Watermark& group = groups_[input.group];
    group = {std::min(group.time, input.watermark.time), group.idle && input.watermark.idle};
    if (!input.ended && !input.watermark.idle) slowest = std::min(slowest, input.watermark.time);
  }

  std::optional<EventTime> active;
  std::optional<EventTime> idle;
  for (const auto [time, is_idle] : groups_) {
    if (!is_idle) active = std::min(active.value_or(time), time);
    if (is_idle && time != max_time) idle = std::max(idle.value_or(time), time);
  }
  now_ = {active.value_or(idle.value_or(max_time)), !active && idle};
  idle_from_ = now_.idle ? std::optional(idle_from_.value_or(now_.time)) : std::nullopt;
  if (idle_from_)
    now_.time = std::max(
        now_.time, shifted(finished_at_, Duration(saturated(__int128_t{now_.time} - *idle_from_))));

  for (Input& input : inputs_) {
    if (input.watermark.time <= slowest) input.ahead.clear();
    while (!input.ahead.empty() && input.ahead.front().time <= slowest) input.ahead.pop_front();
  }
}

bool InputClock::is_far_ahead(Port port) const {
  const Input& input = inputs_[port];
  return may_pause_ && !input.ahead.empty() &&
         input.bytes - input.ahead.front().bytes > lead_bytes_;
}

}  // namespace swell

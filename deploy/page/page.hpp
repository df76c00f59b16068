// Serves the page of --ui: its files, and the JSON that it asks for once a second. It keeps no
// timer and no history, so it costs nothing while no page is open.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "deploy/monitor/inquiry.hpp"
#include "deploy/page/page_guard.hpp"
#include "transport/net/control_loop.hpp"

namespace swell {

class Page {
 public:
  // Listens at once. Throws UsageError, or std::runtime_error.
  Page(const std::string& address, std::vector<std::string> hosts);

  // For as long as the loop runs. This must outlive it.
  void serve(ControlLoop& loop, TakeSnapshots take);
  // If a page is open, stays for up to two seconds to tell it how the run ended.
  void say_ended(const std::string& status, const std::string& error);

 private:
  struct Survey {
    Instant at;
    std::vector<Json> snapshots;
  };

  void answer(const Request& request, const Respond& respond);
  void answer_with_view(const Respond& respond);
  void ask_for(Inquiry inquiry, const char* key, const Respond& respond);

  Address address_;
  PageGuard guard_;
  Descriptor listener_;
  ControlLoop* loop_ = nullptr;
  TakeSnapshots take_;
  std::optional<Survey> last_;  // Pages that ask at nearly the same time share it.
  Json view_;                   // Up to that survey, unless it was the first for a while.
  Instant asked_at_{};
  Json ending_;
};

}  // namespace swell

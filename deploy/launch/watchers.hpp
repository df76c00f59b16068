// The watchers of a whole run, in the process that started it: the line of progress, `swell top`
// and a page.
#pragma once

#include <optional>

#include "deploy/launch/result.hpp"
#include "deploy/monitor/run_socket.hpp"
#include "deploy/page/page.hpp"

namespace swell {

struct Watchers {
  // For as long as the loop runs. The nodes of a run that starts again have a new loop.
  void serve(ControlLoop& loop, const TakeSnapshots& take) {
    if (Descriptor listener = listen_for_top()) serve_top(loop, std::move(listener), take);
    if (page) page->serve(loop, take);
  }

  ShowProgress show_progress = {};
  std::optional<Page> page = {};
};

}  // namespace swell

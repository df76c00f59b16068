// swell top

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include <fmt/ranges.h>

#include "data/suggestion.hpp"
#include "deploy/cli/commands.hpp"
#include "deploy/cluster/cluster.hpp"
#include "deploy/launch/signals.hpp"
#include "deploy/monitor/activity.hpp"
#include "deploy/monitor/dashboard.hpp"
#include "deploy/monitor/run_socket.hpp"
#include "deploy/monitor/survey.hpp"
#include "deploy/page/page.hpp"
#include "deploy/remote/allocation.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

constexpr Duration refresh_interval = std::chrono::seconds(1);

// 0 for a cluster.
pid_t chosen_run(const Arguments& arguments) {
  if (arguments.pid != 0 || !arguments.cluster.empty()) return arguments.pid;
  const std::vector<pid_t> runs = runs_on_this_host();
  if (runs.empty())
    throw std::runtime_error("no run of yours is on this host; for a cluster, give --cluster");
  if (runs.size() == 1) return runs[0];
  std::vector<std::string> listed;
  listed.reserve(runs.size());
  for (const pid_t run : runs)
    listed.push_back(fmt::format("{} ({})", run, quote(ask_run(run, {})[0].value("query", ""))));
  throw UsageError(fmt::format("several runs are on this host, so name one by its process: {}",
                               fmt::join(listed, ", ")));
}

TakeSnapshots snapshots_for(const Arguments& arguments, pid_t run, ControlLoop& loop) {
  if (run != 0) return [run](Inquiry inquiry, const auto& done) { done(ask_run(run, inquiry)); };
  const Document file(arguments.cluster);
  Cluster cluster = read_cluster(file, nodes_listed_in(file), placement_here(file));
  cluster.shift_ports(arguments.port_offset);
  if (cluster.nodes.empty()) throw UsageError(arguments.cluster + ": it lists no nodes");
  return [&loop, cluster](Inquiry inquiry, auto done) {
    survey(loop, cluster, inquiry, std::move(done));
  };
}

bool is_silent(const std::vector<Json>& snapshots) {
  return std::ranges::all_of(snapshots, [](const Json& node) { return node.contains("trouble"); });
}

// The nodes of a cluster may be yet to start, so silence alone is not always an error.
void check_answers(const std::vector<Json>& snapshots, bool must_answer) {
  if (!is_silent(snapshots)) return;
  const auto refusing =
      std::ranges::find_if(snapshots, [](const Json& node) { return node.contains("refused"); });
  const Json& example = refusing == snapshots.end() ? snapshots[0] : *refusing;
  const std::string why =
      "node '" + example["node"].get<std::string>() + "': " + example["trouble"].get<std::string>();
  if (refusing != snapshots.end()) throw UsageError("refused by " + why);
  if (must_answer) throw std::runtime_error("no node answers; " + why);
}

// So that it neither scrolls nor wraps.
std::string screen_of(const Activity& activity, bool redraws) {
  winsize size{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  std::string text = draw_dashboard(activity, size.ws_col > 20 ? size.ws_col : 80);
  if (!redraws) return text;
  size_t end = 0;
  for (int line = 2; line < size.ws_row && end < text.size(); ++line)
    end = text.find('\n', end) + 1;
  if (end > 0 && end < text.size()) text = text.substr(0, end) + "(--once shows the rest)\n";
  return "\x1b[H\x1b[2J" + text;
}

// While it lasts, a terminal gives each key at once and does not echo it.
class Keyboard {
 public:
  Keyboard(ControlLoop& loop, std::function<void()> on_quit) {
    if (tcgetpgrp(STDIN_FILENO) != getpgrp() || tcgetattr(STDIN_FILENO, &saved_.emplace()) != 0) {
      saved_.reset();
      return;
    }
    termios raw = *saved_;
    raw.c_lflag &= ~tcflag_t{ICANON | ECHO};
    raw.c_cc[VMIN] = raw.c_cc[VTIME] = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    loop.watch(STDIN_FILENO, [on_quit = std::move(on_quit)] {
      for (char key = 0; read(STDIN_FILENO, &key, 1) == 1;) {
        if (key == 'q' || key == 'Q') on_quit();
      }
      return isatty(STDIN_FILENO) != 0;
    });
  }
  Keyboard(const Keyboard&) = delete;
  ~Keyboard() {
    if (saved_) tcsetattr(STDIN_FILENO, TCSANOW, &*saved_);
  }

 private:
  std::optional<termios> saved_;
};

class Top {
 public:
  explicit Top(const Arguments& arguments)
      : arguments_(arguments),
        run_(chosen_run(arguments)),
        take_(snapshots_for(arguments, run_, loop_)) {}

  int run() {
    hold_stop_signals();
    const auto stop = [this](int signal) {
      status_ = exit_on_signal(signal);
      loop_.stop();
    };
    watch_stop_signals(loop_, stop, stop);
    std::optional<Keyboard> keyboard;
    if (!arguments_.once) keyboard.emplace(loop_, [this] { loop_.stop(); });
    if (!arguments_.ui.empty())
      page_.emplace(arguments_.ui, arguments_.ui_hosts).serve(loop_, take_);
    // Its nodes also fall silent while they start again, so only its process tells its end.
    const Descriptor process(static_cast<int>(syscall(SYS_pidfd_open, run_, 0)));
    if (process) {
      loop_.watch(process.get(), [this] {
        log_info("the run has ended");
        loop_.stop();
        return false;
      });
    }
    loop_.post([this] { look(); });
    loop_.run();
    return status_;
  }

 private:
  void look() {
    take_({}, [this](std::vector<Json> snapshots) {
      check_answers(snapshots, before_.empty() && (arguments_.once || run_ != 0));
      if (page_) return;  // It looks only while a page is open.
      if (before_.size() == snapshots.size() && !show(activity_between(before_, snapshots)))
        return loop_.stop();
      before_ = std::move(snapshots);
      loop_.after(refresh_interval, [this] { look(); });
    });
  }

  // False if that was the last.
  bool show(const Activity& activity) const {
    const bool redraws = !arguments_.once && isatty(STDOUT_FILENO);
    print_result(arguments_.json
                     ? to_json(activity).dump(-1, ' ', false, Json::error_handler_t::replace) + "\n"
                     : screen_of(activity, redraws) + (redraws || arguments_.once ? "" : "\n"));
    return !arguments_.once && !std::ferror(stdout);  // Its reader may have left.
  }

  const Arguments& arguments_;
  pid_t run_;
  std::optional<Page> page_;
  ControlLoop loop_;
  TakeSnapshots take_;
  std::vector<Json> before_;
  int status_ = exit_done;
};

}  // namespace

int top_command(const Arguments& arguments) { return Top(arguments).run(); }

}  // namespace swell

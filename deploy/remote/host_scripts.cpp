#include "deploy/remote/host_scripts.hpp"

#include <fcntl.h>

#include <list>
#include <sstream>

#include <fmt/format.h>

namespace swell {
namespace {

constexpr std::string_view answer_mark = "swell says: ";

struct Running {
  Running(const Access& access, HostScript& what) : script(what) {
    const Descriptor input(script.input.empty() ? -1
                                                : open(script.input.c_str(), O_RDONLY | O_CLOEXEC));
    if (!script.input.empty() && !input)
      throw std::system_error(errno, std::generic_category(),
                              "cannot read " + script.input.string());
    Command command = access.command(
        script.host,
        fmt::format(R"(say() {{ echo; echo "{}$*"; }}; {})", answer_mark, script.script),
        script.arguments);
    command.input = input.get();
    command.output = output.descriptor();
    command.errors = errors.descriptor();
    process.emplace(std::move(command));
  }

  bool has_ended() {
    if (process->running()) return false;
    script.status = process->wait();
    std::istringstream lines(output.text());
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with(answer_mark)) script.answers.push_back(line.substr(answer_mark.size()));
    }
    std::istringstream complaints(errors.text());
    for (std::string line; std::getline(complaints, line);) {
      if (line.ends_with('\r')) line.pop_back();
      if (!line.empty()) script.errors += (script.errors.empty() ? "" : "; ") + line;
    }
    return true;
  }

  HostScript& script;
  Capture output;
  Capture errors;
  std::optional<Subprocess> process;
};

}  // namespace

void HostScript::check() const {
  if (status == 0) return;
  throw std::runtime_error(fmt::format("cannot {} on {}: {}", purpose, host,
                                       errors.empty() ? "it " + describe_exit(status) : errors));
}

void run_on_hosts(const Access& access, std::vector<HostScript>& scripts) {
  std::list<Running> running;
  auto next = scripts.begin();
  wait_for_subprocesses(never, [&] {
    running.remove_if([](Running& each) { return each.has_ended(); });
    while (next != scripts.end() && running.size() < Access::most_logins_at_once)
      running.emplace_back(access, *next++);
    return running.empty();
  });
}

}  // namespace swell

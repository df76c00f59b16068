#include "deploy/cli/program.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>

#include <csignal>

#include "data/growing_array.hpp"
#include "deploy/cli/command_line.hpp"
#include "deploy/cli/commands.hpp"
#include "deploy/launch/result.hpp"
#include "engine/graph/shortage.hpp"
#include "plan/settings/document.hpp"
#include "transport/core/log.hpp"
#include "transport/core/transport.hpp"

namespace swell {
namespace {

// Memory may also run out where no exception can be passed on, or while one is being reported.
void explain_fatal_shortage() {
  static const std::string line = "swell: error: " + explain(std::bad_alloc()) + "\n";
  static const std::terminate_handler usual = std::get_terminate();
  std::set_terminate([] {
    try {
      if (const auto error = std::current_exception()) std::rethrow_exception(error);
    } catch (const std::bad_alloc&) {
      std::ignore = ::write(STDERR_FILENO, line.data(), line.size());
      _exit(exit_failed);
    } catch (...) {
      usual();
    }
    usual();
  });
}

void prepare_process() {
  // A standard descriptor that was left closed must not become a socket. Using it still fails.
  for (int fd = 0; fd < 3; ++fd) {
    if (fcntl(fd, F_GETFD) < 0) open("/dev/null", fd == 0 ? O_WRONLY : O_RDONLY);
  }
  // These then come as errors from write(), which say which output it was.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  // Left to itself, the allocator raises this threshold, and the heap then keeps freed state.
  mallopt(M_MMAP_THRESHOLD, mapped_block_bytes);
  mallopt(M_TRIM_THRESHOLD, 8 * mapped_block_bytes);
  explain_fatal_shortage();
  set_log_prefix("");  // Before any module loads, so that those find the log.
}

}  // namespace

int run_program(int argc, char** argv) {
  try {
    prepare_process();
    return run_command_line(argc, argv);
  } catch (const std::exception&) {
    const Failure failure = failure_to_start();
    log_error("{}", failure.message);
    return failure.kind == Failure::Kind::query ? exit_usage : exit_failed;
  }
}

}  // namespace swell

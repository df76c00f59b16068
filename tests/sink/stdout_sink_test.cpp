#include "sink/stdout_sink.hpp"

#include <pthread.h>
#include <sys/wait.h>

#include <csignal>
#include <future>
#include <map>
#include <sstream>
#include <thread>

#include "data/error.hpp"
#include "format/json/json_format.hpp"
#include "tests/catch.hpp"
#include "tests/sink/redirection.hpp"
#include "tests/sink/writing.hpp"

namespace swell {
namespace {

// Longer than a pipe holds, so that every write is split.
constexpr size_t long_row = 100'000;

// The test's own report must not go to the pipe, so `work` makes no assertions.
template <class Work>
void with_stdout(const Pipe& pipe, const Work& work) {
  const Redirection redirection(STDOUT_FILENO, pipe.writer);
  work();
}

void write_rows(char letter, size_t count) {
  const auto sink = make_stdout_sink({.format = make_json_format(), .shared = true});
  open_strings(*sink);
  write_strings(*sink, std::vector(count, std::string(long_row, letter)));
  sink->close();
}

std::string line_of(char letter) { return R"({"a":")" + std::string(long_row, letter) + "\"}"; }

TEST_CASE("the rows of sinks that share standard output never mix") {
  Pipe pipe;
  if (GENERATE(false, true)) ::fcntl(pipe.writer.get(), F_SETFL, O_NONBLOCK);
  std::future<std::string> text;
  with_stdout(pipe, [&] {
    const pid_t child = ::fork();
    if (child == 0) {
      write_rows('x', 50);
      ::_exit(0);
    }
    text = std::async(std::launch::async, [&] { return pipe.read_to_end(); });
    const std::jthread other(write_rows, 'y', 50);
    write_rows('z', 50);
    ::waitpid(child, nullptr, 0);
  });
  pipe.writer = {};
  std::map<char, int> whole_rows;
  std::istringstream lines(text.get());
  for (std::string line; std::getline(lines, line);) {
    for (const char letter : {'x', 'y', 'z'}) whole_rows[letter] += line == line_of(letter);
  }
  CHECK(whole_rows == std::map<char, int>{{'x', 50}, {'y', 50}, {'z', 50}});
}

TEST_CASE("a closed standard output is told apart from a failure") {
  std::signal(SIGPIPE, SIG_IGN);
  Pipe pipe;
  pipe.reader = {};
  CHECK_THROWS_AS(with_stdout(pipe, [] { write_rows('x', 1); }), OutputClosed);
  pipe.writer = Descriptor(::open("/dev/full", O_WRONLY));
  CHECK_THROWS_WITH(with_stdout(pipe, [] { write_rows('x', 1); }),
                    "cannot write to standard output: No space left on device");
}

TEST_CASE("a sink that waits for its reader can be cancelled") {
  struct sigaction interrupt{};
  interrupt.sa_handler = [](int) {};
  ::sigaction(SIGUSR1, &interrupt, nullptr);
  const Pipe pipe;
  const auto sink = make_stdout_sink({make_json_format()});
  open_strings(*sink);
  std::packaged_task<void()> task([&] { write_strings(*sink, {std::string(4 << 20, 'x')}); });
  auto outcome = task.get_future();
  with_stdout(pipe, [&] {
    std::jthread writer(std::move(task));
    char first = 0;
    ensure(::read(pipe.reader.get(), &first, 1) == 1, "the sink has begun to write");
    sink->cancel();
    while (outcome.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) {
      ::pthread_kill(writer.native_handle(), SIGUSR1);
    }
  });
  CHECK_THROWS_WITH(outcome.get(), mentions("canceled"));
}

}  // namespace
}  // namespace swell

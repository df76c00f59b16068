#include "sink/stdout_sink.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <mutex>

#include "data/error.hpp"
#include "sink/core/byte_sink.hpp"

namespace swell {
namespace {

int set_lock(short type) {
  struct flock whole{};
  whole.l_type = type;
  return ::fcntl(STDOUT_FILENO, F_SETLKW, &whole);
}

class StdoutSink final : public ByteSink {
 public:
  explicit StdoutSink(const StdoutOptions& options)
      : ByteSink(options.format), shared_(options.shared) {}

  void open() override { emit(header()); }

 private:
  void emit(std::string_view lines) override {
    if (lines.empty()) return;
    const std::error_code error = shared_ ? write_in_turn(lines) : write_all(STDOUT_FILENO, lines);
    if (error == std::errc::broken_pipe) throw OutputClosed();
    if (error) throw std::system_error(error, "cannot write to standard output");
  }

  // A pipe mixes long writes. The lock keeps other processes out, but not this one's threads.
  std::error_code write_in_turn(std::string_view lines) const {
    static std::mutex mutex;
    const std::scoped_lock turn(mutex);
    // Where the output cannot be locked, writing without the lock is the best that can be done.
    persist([] { return set_lock(F_WRLCK); });
    const std::error_code error = write_all(STDOUT_FILENO, lines);
    set_lock(F_UNLCK);
    return error;
  }

  bool shared_;
};

}  // namespace

std::unique_ptr<Sink> make_stdout_sink(const StdoutOptions& options) {
  return std::make_unique<StdoutSink>(options);
}

}  // namespace swell

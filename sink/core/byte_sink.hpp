// The base of every sink that has a format: it writes rows into a bounded buffer, and hands the
// bytes of whole rows to emit().
#pragma once

#include <atomic>
#include <cerrno>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "engine/graph/sink.hpp"
#include "format/core/format.hpp"
#include "transport/core/stop_event.hpp"

namespace swell {

class ByteSink : public Sink {
 public:
  void bind(const Schema& schema) final;
  void write(const Batch& batch, Instant now) final;
  void flush() final;
  // Emits the last rows and the format's trailer. An override calls this first.
  void close() override;
  void cancel() final {
    cancelled_.store(true);
    if (stop_) stop_->set();
  }

 protected:
  explicit ByteSink(OutputFormatPtr format) : format_(std::move(format)) {}

  // Writes some whole rows, or throws.
  virtual void emit(std::string_view lines) = 0;

  std::string header() const { return writer_->header(); }
  // For a constructor. cancel() sets it. It costs a descriptor, which most sinks can do without.
  const StopEvent& make_stop_event() { return stop_.emplace(); }

  // Makes a system call again for as long as signals interrupt it, but not after cancel().
  template <class Call>
  auto persist(Call call) const {
    for (;;) {
      if (cancelled_.load()) {
        errno = ECANCELED;
        return decltype(call()){-1};
      }
      if (const auto result = call(); result >= 0 || errno != EINTR) return result;
    }
  }

  // Writes all of `bytes`, waiting if `fd` does not block. After an error, the rest is in `bytes`.
  std::error_code write_all(int fd, std::string_view& bytes) const;

 private:
  void emit_lines();

  OutputFormatPtr format_;
  std::unique_ptr<RowWriter> writer_;
  std::string lines_;
  std::atomic<bool> cancelled_ = false;
  std::optional<StopEvent> stop_;
};

}  // namespace swell

// What every sink of text does: spells rows into a bounded buffer, and hands them on whole.
#pragma once

#include <atomic>
#include <cerrno>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#include "engine/graph/sink.hpp"
#include "format/row_writer.hpp"
#include "format/text_format.hpp"

namespace swell {

class TextSink : public Sink {
 public:
  bool blocks() const final { return true; }
  void bind(const Schema& schema) final;
  void write(const Batch& batch, Instant now) final;
  void flush() final;
  void close() override { flush(); }
  void cancel() final { cancelled_.store(true); }

 protected:
  explicit TextSink(TextFormat format, bool spreadsheet = false)
      : format_(format), spreadsheet_(spreadsheet) {}

  // Writes some whole lines, or throws.
  virtual void emit(std::string_view lines) = 0;

  std::string header() const { return writer_->header(); }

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
  TextFormat format_;
  bool spreadsheet_;  // No text of CSV may pass for a formula.
  std::unique_ptr<RowWriter> writer_;
  std::string lines_;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace swell

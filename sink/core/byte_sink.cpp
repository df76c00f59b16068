#include "sink/core/byte_sink.hpp"

#include <poll.h>
#include <unistd.h>

#include "sink/core/column_names.hpp"

namespace swell {
namespace {

// What a pipe holds.
constexpr size_t write_bytes = size_t{64} << 10;

}  // namespace

void ByteSink::bind(const Schema& schema) {
  require_distinct_names(schema);
  writer_ = format_->make_writer(schema);
}

void ByteSink::write(const Batch& batch, Instant /*now*/) {
  for (uint32_t i = 0; i < batch.size(); ++i) {
    writer_->append(lines_, batch.columns, batch.rows[i]);
    if (lines_.size() >= write_bytes) emit_lines();
  }
}

void ByteSink::flush() {
  if (writer_) writer_->flush(lines_);
  emit_lines();
}

void ByteSink::emit_lines() {
  if (lines_.empty()) return;
  emit(lines_);
  lines_.clear();
  if (lines_.capacity() > 16 * write_bytes) lines_.shrink_to_fit();
}

void ByteSink::close() {
  if (writer_) lines_ += writer_->trailer();
  emit_lines();
}

std::error_code ByteSink::write_all(int fd, std::string_view& bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = persist([&] { return ::write(fd, bytes.data(), bytes.size()); });
    pollfd room{fd, POLLOUT, 0};
    if (count >= 0) {
      bytes.remove_prefix(static_cast<size_t>(count));
    } else if (errno != EAGAIN || persist([&] { return ::poll(&room, 1, -1); }) < 0) {
      return {errno, std::generic_category()};
    }
  }
  return {};
}

}  // namespace swell

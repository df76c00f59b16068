#include "source/file/tailed_file.hpp"

#include <sys/timerfd.h>
#include <unistd.h>

#include "transport/core/checked.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

constexpr size_t fingerprint_bytes = 1024;

std::string_view fingerprint_of(std::string_view bytes) {
  return bytes.substr(bytes.size() - std::min(bytes.size(), fingerprint_bytes));
}

}  // namespace

bool TailedFile::read(std::span<char> chunk, const std::string& name,
                      const std::function<std::unique_ptr<SplitConsumer>()>& make_consumer) {
  // With the tail in the same call, so that nothing can be truncated between the two.
  const size_t known = tail.size();
  const auto fresh = static_cast<size_t>(std::max<off_t>(status.st_size - offset, 0));
  const ssize_t count = pread(descriptor.get(), chunk.data(), std::min(known + fresh, chunk.size()),
                              offset - static_cast<off_t>(known));
  if (count < 0 && errno == ESTALE) {
    is_stale = true;
    return false;
  }
  if (count < 0) throw std::system_error(errno, std::generic_category(), "cannot read " + name);
  const std::string_view bytes(chunk.data(), static_cast<size_t>(count));
  if (!bytes.starts_with(tail)) {
    log_warning(
        "{} was truncated, and is read from its start; lines that were not yet read are missed",
        name);
    consumer->cut("the file was truncated in the middle of this line");
    consumer = make_consumer();
    offset = 0;
    tail.clear();
    return true;
  }
  if (bytes.size() == known) return false;
  // A writer that does not append leaves a hole where the truncated lines were.
  std::string_view added = bytes.substr(known);
  if (tail.find_first_not_of('\0') == std::string::npos)
    added.remove_prefix(std::min(added.find_first_not_of('\0'), added.size()));
  consumer->add(added);
  offset += static_cast<off_t>(bytes.size() - known);
  tail = fingerprint_of(bytes);
  last_read = Clock::now();
  return offset < status.st_size;
}

void TailedFile::skip_to_end(std::span<char> chunk, bool keeps_first_line) {
  const auto lines_from = [&](off_t start) {
    const ssize_t count = pread(descriptor.get(), chunk.data(), chunk.size(), start);
    const std::string_view bytes(chunk.data(), static_cast<size_t>(std::max<ssize_t>(count, 0)));
    return bytes.substr(0, bytes.rfind('\n') + 1);
  };
  const off_t start = std::max<off_t>(status.st_size - std::ssize(chunk), 0);
  const std::string_view last = lines_from(start);
  if (last.empty()) return;
  offset = start + std::ssize(last);
  tail = fingerprint_of(last);
  const std::string_view first = keeps_first_line ? lines_from(0) : "";
  consumer->add(first.substr(0, first.find('\n') + 1));
}

void TailedFile::take_over(const FoundGeneration& found) {
  if (status.st_nlink == 0) packed = found.status;
  if (!found.saved) return;
  offset = found.saved->offset;
  tail = found.saved->tail;
  consumer->restore(found.saved->reader);
}

SavedGeneration TailedFile::saved() const {
  const struct stat own = packed.value_or(status);
  return {own.st_ino, time_modified(own), offset, tail, consumer->save()};
}

void TailedFile::abandon(const std::string& name) const {
  if (offset >= status.st_size)
    return consumer->cut("the query was stopped in the middle of this line");
  log_warning("stopped with {} bytes of {} still unread",
              status.st_size - offset + static_cast<off_t>(consumer->held()), name);
}

void read_notices(const Descriptor& notices,
                  const std::function<void(const inotify_event&)>& take) {
  alignas(inotify_event) std::array<char, 8192> events;
  for (ssize_t length = 0; (length = ::read(notices.get(), events.data(), events.size())) > 0;) {
    for (const char* at = events.data(); at < events.data() + length;) {
      const auto* event = reinterpret_cast<const inotify_event*>(at);
      take(*event);
      at += sizeof *event + event->len;
    }
  }
}

Descriptor make_look_timer() {
  Descriptor timer(
      checked(timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC), "cannot make a timer"));
  const itimerspec each_second{{1, 0}, {1, 0}};
  timerfd_settime(timer.get(), 0, &each_second, nullptr);
  return timer;
}

}  // namespace swell

#include "source/file/follow_connector.hpp"

#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <list>

#include <fmt/format.h>

#include "data/error.hpp"
#include "format/bytes/decompressor.hpp"
#include "source/core/epoll_connector.hpp"
#include "source/file/rotated_files.hpp"
#include "transport/core/checked.hpp"
#include "transport/core/event_flag.hpp"
#include "transport/core/instant.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

namespace fs = std::filesystem;

constexpr size_t most_files = 16;

class FollowConnector final : public EpollConnector {
 public:
  FollowConnector(fs::path path, FollowOptions options)
      : path_(std::move(path)), folder_(absolute(path_).parent_path()), options_(options) {}

  std::string name() const override { return path_.string(); }

  void discover() override {
    const auto refuse = [this](const std::string& why) {
      throw QueryError("path", fmt::format("cannot follow '{}': {}", name(), why));
    };
    std::error_code ignored;
    if (!is_directory(folder_, ignored)) refuse("its folder does not exist");
    found_ = find_generations(path_, saved_);
    if (!exists(path_, ignored)) {
      return log_warning("{} does not exist yet; waiting for it", name());
    }
    if (!is_regular_file(path_, ignored)) refuse("it is not a regular file");
    if (access(path_.c_str(), R_OK) != 0) refuse(std::generic_category().message(errno));
    std::array<char, 4> start{};
    std::ifstream(path_).read(start.data(), start.size());
    if (const auto compression = choose_decompressor({start.data(), start.size()}))
      refuse("it is compressed with " + compression->name());
  }

  uint64_t unread_bytes() const override { return unread_bytes_of(files_); }

  std::vector<Split> splits() const override {
    std::vector<Split> splits;
    for (const File& file : files_)
      splits.push_back({name(), static_cast<uint64_t>(file.offset), true});
    return splits;
  }

  bool start_from(const std::string& position) override {
    is_resumable_ = true;
    timespec now{};
    clock_gettime(CLOCK_REALTIME_COARSE, &now);  // As files are stamped.
    started_at_ = now.tv_sec * 1'000'000'000 + now.tv_nsec;
    for (ByteReader in(position); in.remaining() > 0;) saved_.push_back(SavedGeneration::read(in));
    return true;
  }

  std::string save(ByteWriter& out) const override {
    if (files_.empty()) SavedGeneration{0, started_at_, 0, "", ""}.write(out);
    for (const File& file : files_) file.saved().write(out);
    return fmt::format("{}, byte {}", name(), files_.empty() ? 0 : files_.back().offset);
  }

 private:
  using File = TailedFile;

  void start() override {
    timer_ = make_look_timer();
    watch(timer_.get());
    watch(more_.descriptor());
    notices_ = Descriptor(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
    if (notices_) watch(notices_.get());
    for (FoundGeneration& found : std::exchange(found_, {})) take_over(found);
    look_for_successor();
    if (options_.starts_at_end && saved_.empty() && !files_.empty())
      files_.back().skip_to_end(chunk_, options_.keeps_first_line);
    inotify_add_watch(notices_.get(), folder_.c_str(), IN_CREATE | IN_MOVED_TO);
  }

  void take_over(FoundGeneration& found) {
    const std::string opened = found.opened_path();
    const bool is_current = found.path.filename() == path_.filename();
    add_file(std::move(found.descriptor), opened,
             is_current ? name() : (path_.parent_path() / found.path.filename()).string())
        .take_over(found);
  }

  // `shown` is its name in the messages of bad rows.
  File& add_file(Descriptor opened, const fs::path& path, const std::string& shown) {
    struct stat status{};
    checked(fstat(opened.get(), &status), "cannot read a followed file");
    files_.push_back({std::move(opened), status,
                      inotify_add_watch(notices_.get(), path.c_str(), IN_MODIFY),
                      begin_generation(shown)});
    return files_.back();
  }

  void gather(std::span<const int> ready) override {
    for (uint64_t count = 0; const int descriptor : ready) {
      if (descriptor != notices_.get()) std::ignore = ::read(descriptor, &count, sizeof count);
    }
    look_for_successor();
    // The newest first, so that all that was written before its bytes is seen in the older ones.
    for (auto file = files_.rbegin(); file != files_.rend(); ++file)
      file->is_stale |= fstat(file->descriptor.get(), &file->status) != 0 && errno == ESTALE;
    for (File& file : files_) {
      if (file.read(chunk_, name(), [this] { return begin_generation(name()); }))
        return more_.raise();
    }
    retire_stale_files();
    if (files_.size() > 1 && files_.back().offset > 0 &&
        Clock::now() > files_.front().last_read + time_to_retire) {
      files_.front().consumer->cut("the file was rotated in the middle of this line");
      inotify_rm_watch(notices_.get(), files_.front().watch);
      files_.pop_front();
    }
    // A writer that is quiet for a long time must not make empty generations pile up.
    while (files_.size() > most_files && std::next(files_.begin())->offset == 0) {
      if (!std::exchange(told_of_empty_files_, true))
        log_warning("{} is rotated while empty; only the last {} such files are still watched",
                    name(), most_files - 1);
      inotify_rm_watch(notices_.get(), std::next(files_.begin())->watch);
      files_.erase(std::next(files_.begin()));
    }
  }

  void retire_stale_files() {
    files_.remove_if([this](File& file) {
      if (!file.is_stale) return false;
      log_warning("{} has gone from its server; lines that were not yet read are missed", name());
      file.consumer->cut("the file went stale in the middle of this line");
      inotify_rm_watch(notices_.get(), file.watch);
      return true;
    });
  }

  void finish() override {
    gather({});
    if (is_resumable_) return;  // The next run reads the rest.
    for (const File& file : files_) file.abandon(name());
  }

  std::unique_ptr<SplitConsumer> begin_generation(const std::string& shown) {
    return begin_split({.name = shown, .is_generation = true});
  }

  void count_arrivals() {
    read_notices(notices_, [this](const inotify_event& event) {
      if (event.len > 0 && path_.filename() == event.name) ++unopened_;
    });
  }

  void look_for_successor() {
    count_arrivals();
    struct stat status{};
    const auto is_known = [&status](const File& file) {
      return file.status.st_ino == status.st_ino && file.status.st_dev == status.st_dev;
    };
    if (stat(path_.c_str(), &status) != 0) return;
    if (std::ranges::any_of(files_, is_known)) return static_cast<void>(unopened_ = 0);
    Descriptor opened(::open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (!opened && errno != ENOENT && !std::exchange(complained_, true)) {
      log_warning("cannot read the new {}: {}; trying again", name(),
                  std::generic_category().message(errno));
    }
    if (!opened || fstat(opened.get(), &status) != 0 || std::ranges::any_of(files_, is_known))
      return;
    if (const size_t arrivals = std::exchange(unopened_, 0); arrivals > 1) {
      log_warning(
          "{} was replaced {} times before it could be read, so the rows of all but the last are "
          "missed",
          name(), arrivals);
    }
    complained_ = false;
    add_file(std::move(opened), path_, name());
  }

  fs::path path_;
  fs::path folder_;
  FollowOptions options_;
  Descriptor timer_;
  EventFlag more_;  // Readable while a file has more than was read.
  Descriptor notices_;
  std::list<File> files_;  // The oldest first.
  size_t unopened_ = 0;    // Files that have taken the name since one was last opened.
  bool is_resumable_ = false;
  int64_t started_at_ = 0;
  std::vector<SavedGeneration> saved_;
  std::vector<FoundGeneration> found_;  // Until start().
  bool complained_ = false;
  bool told_of_empty_files_ = false;
  std::array<char, 131072> chunk_{};
};

}  // namespace

std::unique_ptr<PushConnector> make_follow_connector(fs::path path, FollowOptions options) {
  return std::make_unique<FollowConnector>(std::move(path), options);
}

}  // namespace swell

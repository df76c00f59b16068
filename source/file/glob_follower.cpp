#include "source/file/glob_follower.hpp"

#include <fcntl.h>
#include <sys/inotify.h>

#include <list>
#include <map>
#include <set>

#include <fmt/format.h>

#include "format/bytes/decompressor.hpp"
#include "source/core/epoll_connector.hpp"
#include "transport/core/event_flag.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

namespace fs = std::filesystem;

class GlobFollower final : public EpollConnector {
 public:
  GlobFollower(fs::path pattern, FileOrder order, FollowOptions options)
      : pattern_(std::move(pattern)), order_(order), options_(options) {}

  std::string name() const override { return pattern_.string(); }

  void discover() override {
    if (files_matching(pattern_).empty())
      log_warning("no file matches {} yet; waiting for one", name());
  }

  uint64_t unread_bytes() const override { return unread_bytes_of(files_); }

  std::vector<Split> splits() const override {
    std::vector<Split> splits;
    for (const File& file : files_)
      splits.push_back({file.path, static_cast<uint64_t>(file.offset), true});
    return splits;
  }

  bool start_from(const std::string& position) override {
    is_resumable_ = true;
    if (position.empty()) return true;
    options_.starts_at_end = false;
    ByteReader in(position);
    if (in.get<uint64_t>() != position_mark) throw changed_input(name(), "it was one file then");
    while (in.remaining() > 0) {
      const std::string path = in.get_text();
      saved_[path].push_back(SavedGeneration::read(in));
    }
    return true;
  }

  std::string save(ByteWriter& out) const override {
    out.put(position_mark);
    for (const File& file : files_) {
      out.put_text(file.path);
      file.saved().write(out);
    }
    return fmt::format("{} files of {}", files_.size(), name());
  }

 private:
  static constexpr uint64_t position_mark = UINT64_MAX;  // Where one file's position has an inode.

  using Identity = std::pair<dev_t, ino_t>;

  // Its descriptor is closed while it is quiet and too many others are open.
  struct File : TailedFile {
    std::string path;
    bool may_have_more = true;
    bool matches = true;
    Instant named_at = Clock::now();  // When it last matched.
  };

  static Identity identity_of(const struct stat& status) { return {status.st_dev, status.st_ino}; }

  void start() override {
    watch(timer_.get());
    watch(more_.descriptor());
    if (notices_) watch(notices_.get());
    for (const auto& [path, generations] : std::exchange(saved_, {})) take_over(path, generations);
    scan();
    options_.starts_at_end = false;
    more_.raise();
  }

  // The files that have had that path, and any that it has been rotated to since.
  void take_over(const std::string& path, const std::vector<SavedGeneration>& saved) try {
    if (File* same = saved.size() == 1 && is_still_at(path, saved[0]) ? add(path, path) : nullptr)
      return same->take_over({{}, same->status, saved.data()});
    for (const FoundGeneration& found : find_generations(path, saved)) {
      File* file = add(found.opened_path(), fs::path(path).replace_filename(found.path.filename()));
      if (!file) continue;
      file->path = path;
      file->take_over(found);
    }
  } catch (const QueryError&) {
    log_warning(
        "{} has gone since the checkpoint, so any lines after its first {} bytes are missed", path,
        saved.back().offset);
  }

  void scan() {
    for (File& file : files_) file.matches = false;
    fs::path fixed = pattern_.parent_path();
    while (!fixed.empty() && fixed.has_relative_path() && is_glob(fixed))
      fixed = fixed.parent_path();
    std::set<fs::path> folders{fixed};
    for (const fs::path& path : files_matching(pattern_, order_)) {
      folders.insert(path.parent_path());
      File* file = add(path, path);
      if (!file) continue;
      if (options_.starts_at_end && file->offset == 0)
        file->skip_to_end(chunk_, options_.keeps_first_line);
      file->path = path;
      file->matches = true;
      file->named_at = Clock::now();
    }
    for (const fs::path& folder : folders)
      inotify_add_watch(notices_.get(), (folder / ".").c_str(), IN_CREATE | IN_MOVED_TO);
    files_.remove_if([this](File& file) { return !file.matches && retire(file); });
  }

  // Adds the file, or finds it among the known files. Null if it cannot be followed. `shown` is its
  // name in rows and messages.
  File* add(const fs::path& path, const fs::path& shown) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) return nullptr;
    if (const auto known = by_identity_.find(identity_of(status)); known != by_identity_.end()) {
      File& file = *known->second;
      file.may_have_more |=
          status.st_size != file.offset || status.st_mtime != file.status.st_mtime;
      return &file;
    }
    make_room();
    Descriptor opened(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (!opened || fstat(opened.get(), &status) != 0)
      return errno == ENOENT ? nullptr : leave_out(path, std::generic_category().message(errno));
    if (is_packed(opened, path) || by_identity_.contains(identity_of(status))) return nullptr;
    const int watch = inotify_add_watch(notices_.get(), path.c_str(), IN_MODIFY);
    File& file =
        files_.emplace_back(File{{std::move(opened), status, watch, consumer_for(shown)}, path});
    ++open_files_;
    return by_watch_[watch] = by_identity_[identity_of(status)] = &file;
  }

  bool is_packed(const Descriptor& file, const fs::path& path) {
    std::array<char, 4> start{};
    const auto packing = pread(file.get(), start.data(), start.size(), 0) > 0
                             ? choose_decompressor({start.data(), start.size()})
                             : nullptr;
    if (packing) leave_out(path, "it is compressed with " + packing->name());
    return packing != nullptr;
  }

  File* leave_out(const fs::path& path, const std::string& why) {
    if (left_out_.insert(path).second) log_warning("{} is not followed: {}", path.string(), why);
    return nullptr;
  }

  std::unique_ptr<SplitConsumer> consumer_for(const std::string& path) {
    return begin_split({.name = path, .is_generation = true});
  }

  void make_room() {
    if (open_files_ < std::min<size_t>(512, descriptor_limit() / 4)) return;
    const auto quietest = std::ranges::min_element(files_, {}, [](const File& file) {
      return file.descriptor && (file.matches || !file.may_have_more) ? file.last_read : never;
    });
    open_files_ -= std::exchange(quietest->descriptor, {}) ? 1 : 0;
  }

  bool reopen(File& file) {
    make_room();
    Descriptor opened(::open(file.path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    struct stat status{};
    if (!opened || fstat(opened.get(), &status) != 0 ||
        identity_of(status) != identity_of(file.status))
      return false;
    file.descriptor = std::move(opened);
    ++open_files_;
    return true;
  }

  // False while it may have more. A writer may be long in noticing that its file was renamed.
  bool retire(File& file) {
    if (file.descriptor && fstat(file.descriptor.get(), &file.status) == 0) {
      file.may_have_more = file.status.st_size != file.offset &&
                           (file.offset > 0 || !is_packed(file.descriptor, file.path));
      const Duration patience = file.status.st_nlink > 0 ? std::chrono::hours(1) : time_to_retire;
      if (file.may_have_more || Clock::now() < std::max(file.last_read, file.named_at) + patience)
        return false;
    }
    if (file.may_have_more)
      log_warning("{} has gone; lines that were not yet read are missed", file.path);
    file.consumer->cut("the file went away in the middle of this line");
    inotify_rm_watch(notices_.get(), file.watch);
    by_watch_.erase(file.watch);
    by_identity_.erase(identity_of(file.status));
    open_files_ -= file.descriptor ? 1 : 0;
    return true;
  }

  // True if a folder has a new name in it.
  bool take_notices() {
    bool has_arrivals = false;
    read_notices(notices_, [&](const inotify_event& event) {
      has_arrivals |= event.len > 0;
      if (by_watch_.contains(event.wd)) by_watch_[event.wd]->may_have_more = true;
    });
    return has_arrivals;
  }

  // The files catch up one after another, in their order.
  void gather(std::span<const int> /*ready*/) override {
    more_.lower();
    uint64_t ticks = 0;
    std::ignore = ::read(timer_.get(), &ticks, sizeof ticks);
    if (take_notices() || ticks > 0) scan();
    for (File& file : files_) {
      if (!file.may_have_more || (!file.descriptor && !reopen(file))) continue;
      const off_t before = file.offset;
      fstat(file.descriptor.get(), &file.status);
      file.may_have_more = (before > 0 || !is_packed(file.descriptor, file.path)) &&
                           file.read(chunk_, file.path, [&] { return consumer_for(file.path); });
      if (file.may_have_more || file.offset != before) return more_.raise();
    }
  }

  void finish() override {
    gather({});
    for (const File& file : files_) {
      if (!is_resumable_) file.abandon(file.path);
    }
  }

  fs::path pattern_;
  FileOrder order_;
  FollowOptions options_;
  bool is_resumable_ = false;
  std::map<std::string, std::vector<SavedGeneration>> saved_;  // By path, until start().
  Descriptor timer_ = make_look_timer();
  Descriptor notices_{inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
  EventFlag more_;
  std::list<File> files_;
  std::map<Identity, File*> by_identity_;
  std::map<int, File*> by_watch_;
  size_t open_files_ = 0;
  std::set<fs::path> left_out_;
  std::array<char, 131072> chunk_{};
};

}  // namespace

std::unique_ptr<PushConnector> make_glob_follower(fs::path pattern, FileOrder order,
                                                  FollowOptions options) {
  return std::make_unique<GlobFollower>(std::move(pattern), order, options);
}

}  // namespace swell

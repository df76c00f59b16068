#include "sink/file_sink.hpp"

#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/stat.h>

#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "data/error.hpp"
#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"
#include "sink/core/byte_sink.hpp"
#include "sink/core/output_file.hpp"
#include "sink/core/staged_rows.hpp"
#include "transport/core/descriptor.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

namespace fs = std::filesystem;

class FileSink final : public ByteSink {
 public:
  explicit FileSink(FileOptions options) : ByteSink(options.format), options_(std::move(options)) {}

  void recover(const std::string& note, const Staging& staging) override {
    staged_.emplace(staging);
    if (note.empty()) return;
    if (ByteReader(note).get<uint32_t>() == folder_note_mark) refuse_saved_as("a folder");
    ByteReader in(note);
    saved_ = {in.get_text(), in.get<uint64_t>(), in.get<int64_t>(), in.get<bool>()};
    staged_->recover(in);
    complete_in_saved_file();
  }

  void check_output() const override {
    if (std::error_code ignored;
        !options_.live || header().empty() || !fs::is_regular_file(options_.path, ignored))
      return;
    const OutputFile file{options_.path,
                          Descriptor(::open(options_.path.c_str(), O_RDONLY | O_CLOEXEC))};
    if (file.descriptor && file.status().st_size > 0) file.require_header(header());
  }

  void open() override {
    const auto target = follow_links(options_.path);
    std::error_code ignored;
    if (!target || (fs::exists(*target, ignored) && !fs::is_regular_file(*target, ignored))) {
      open_file(options_.path, O_WRONLY);
      write_lines(header());
    } else if (options_.live || (saved_ && is_saved_path(options_.path))) {
      // A query that was live has shown its rows there already.
      open_to_append();
    } else {
      open_to_replace(*target);
    }
    if (staged_) commit(0);
    saved_.reset();
  }

  // A rotation renames the file and then makes its successor, which is given a moment to appear.
  Pending tend(Instant now) override {
    alignas(inotify_event) std::array<char, 4096> events;
    while (notices_ && ::read(notices_.get(), events.data(), events.size()) > 0)
      look_at_ = std::min(look_at_, now + std::chrono::milliseconds(500));
    if (now >= look_at_ && !is_committing()) {
      look_at_ = never;
      follow_path(/*has_rows=*/false);
    }
    return {.until = is_committing() ? never : look_at_, .descriptor = notices_.get()};
  }

  // The rows of a commit go to the file that had the path when they were prepared.
  Prepared prepare(uint64_t epoch) override {
    if (!regular_) return {};
    if (!is_committing()) {
      if (appends_ && staged_->has_unprepared()) follow_path(/*has_rows=*/true);
      if (std::exchange(is_unsynced_, false)) sync();
      end_ = file_.status().st_size;
    }
    end_ = staged_->prepare(epoch, end_);
    ByteWriter note;
    note.put_text(fs::absolute(file_.path).string());
    note.put(uint64_t{file_.status().st_ino});
    note.put(int64_t{end_});
    note.put(is_closed_);
    Prepared prepared;
    staged_->describe(note, prepared.files);
    prepared.note = note.text();
    return prepared;
  }

  // What a failure leaves of a row stays, for the next run to complete.
  void commit(uint64_t epoch) override {
    const auto write = [this](std::string_view lines) {
      if (const std::error_code error = write_all(file_.descriptor.get(), lines))
        fail_to_write(file_.path, error.value());
    };
    staged_->commit(epoch, write, [this] {
      if (regular_ && ::fdatasync(file_.descriptor.get()) != 0) fail_to_write(file_.path);
    });
  }

  void close() override {
    ByteSink::close();
    is_closed_ = true;
    if (regular_) file_.sync();
    // Now, while a failure still keeps every other sink from renaming its file.
    if (target_) require_replaceable(*target_);
  }

  void succeed() override {
    if (!target_) return;
    if (::rename(file_.path.c_str(), target_->c_str()) != 0) fail_to_write(*target_);
    sync_folder(fs::absolute(*target_).parent_path());
    file_.descriptor = {};
  }

 private:
  // The file as the last checkpoint has it.
  struct Saved {
    fs::path path;
    uint64_t inode;
    off_t end;  // Once that checkpoint is committed.
    bool was_closed;
  };

  bool is_committing() const { return staged_ && staged_->has_prepared(); }

  bool is_saved_path(const fs::path& path) const {
    return fs::weakly_canonical(fs::absolute(path)) == fs::weakly_canonical(saved_->path);
  }

  void sync() const {
    file_.sync();
    sync_folder(fs::absolute(file_.path).parent_path());
  }

  // It may have been rotated since, or the query may name another by now.
  void complete_in_saved_file() {
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(saved_->path.parent_path(), ignored)) {
      struct stat found{};
      if (!is_committing() || ::lstat(entry.path().c_str(), &found) != 0 ||
          found.st_ino != saved_->inode)
        continue;
      const OutputFile file{
          entry.path(), Descriptor(::open(entry.path().c_str(), O_RDWR | O_APPEND | O_CLOEXEC))};
      if (!file.descriptor) fail_to_write(file.path);
      file.lock();
      staged_->complete_in(file);
    }
  }

  // A crash may have cut a row short that was written at once.
  void resume_appending() {
    if (!staged_->complete_in(file_)) {
      log_warning(
          "{} was replaced in the middle of a commit, so its last rows are written again, and a "
          "rotated file may have some of them too",
          file_.path.string());
    }
    if (saved_->path.extension() == ".partial") warn_of_earlier_rows(file_.path);
    if (file_.status().st_ino != saved_->inode) return;
    if (file_.status().st_size < saved_->end)
      log_warning(
          "{} is shorter than it was at the checkpoint, so it lacks some rows unless it has been "
          "rotated",
          file_.path.string());
    off_t end = file_.status().st_size;
    while (end > saved_->end && file_.read_at(end - 1, 1) != "\n") --end;
    if (end < file_.status().st_size) file_.truncate(end);
  }

  // False if the query now names another file, which is to be started.
  bool resume_partial(const fs::path& target, const fs::path& partial) {
    const bool was_renamed = !fs::exists(partial) && saved_->was_closed && fs::exists(target);
    if (!fs::exists(partial) && !was_renamed) {
      if (is_saved_path(partial)) refuse_changed(partial, "has gone");
      warn_of_earlier_rows(target);
      return false;
    }
    open_alone(was_renamed ? target : partial, O_RDWR | O_NOFOLLOW);
    if (!was_renamed) target_ = target;
    const bool is_whole = staged_->complete_in(file_) && file_.status().st_size >= saved_->end;
    if (!is_whole || (file_.status().st_size > saved_->end && !options_.shows_rows_at_once))
      refuse_changed(file_.path, "has changed");
    file_.truncate(saved_->end);
    if (!header().empty()) file_.require_header(header());
    return true;
  }

  void warn_of_earlier_rows(const fs::path& file) const {
    log_warning("{} gets only the rows from the checkpoint on; those before it are in {}",
                file.string(), saved_->path.string());
  }

  [[noreturn]] static void refuse_changed(const fs::path& path, const char* how) {
    throw QueryError("",
                     fmt::format("{} holds the rows up to the checkpoint, and {}; put it back, or "
                                 "go on without those rows with --drop-state and this sink's name",
                                 path.string(), how));
  }

  void emit(std::string_view lines) override {
    if (staged_ && regular_ && !options_.shows_rows_at_once) return staged_->add(lines);
    if (appends_) follow_path(/*has_rows=*/true);
    write_lines(lines);
  }

  // Goes on in whatever file has the path now, so that no row is written where nobody will look.
  void follow_path(bool has_rows) {
    struct stat named{};
    if (::stat(options_.path.c_str(), &named) == 0 && named.st_ino == opened_.st_ino &&
        named.st_dev == opened_.st_dev) {
      if (named.st_size == 0) write_lines(header());
      return;
    }
    // With its folder moved away, the old file is the only place for rows, for as long as it
    // exists.
    std::error_code ignored;
    const bool has_folder = fs::is_directory(fs::absolute(options_.path).parent_path(), ignored);
    if (!has_folder && (!has_rows || file_.status().st_nlink > 0)) return;
    if (::fsync(file_.descriptor.get()) != 0 && errno != ESTALE) fail_to_write(file_.path);
    open_to_append();
    log_info("{} was rotated or deleted, and has been opened again", options_.path.string());
  }

  void write_lines(std::string_view lines) {
    is_unsynced_ = true;
    std::string_view rest = lines;
    const std::error_code error = write_all(file_.descriptor.get(), rest);
    if (!error) return;
    if (error == std::errc::broken_pipe && file_.is_standard_output()) throw OutputClosed();
    // What was written of these lines most likely ends in the middle of one.
    const auto written = static_cast<off_t>(lines.size() - rest.size());
    if (regular_ && ::ftruncate(file_.descriptor.get(), file_.status().st_size - written) != 0) {
      refuse_to_write(file_.path, error.message() + ", and its last row may be incomplete");
    }
    fail_to_write(file_.path, error.value());
  }

  void open_file(const fs::path& path, int flags) {
    flags |= O_APPEND | O_NOCTTY | O_CLOEXEC;
    file_.path = path;
    file_.descriptor = Descriptor(persist([&] { return ::open(path.c_str(), flags, 0666); }));
    if (!file_.descriptor) fail_to_write(path);
  }

  void open_alone(const fs::path& path, int flags) {
    open_file(path, flags | O_CREAT);
    file_.lock();
    // The lock may have come free because its holder has just renamed the file.
    struct stat named{};
    if (::stat(path.c_str(), &named) != 0 || named.st_ino != file_.status().st_ino) {
      refuse_as_busy(path);
    }
    regular_ = true;
  }

  void open_to_replace(const fs::path& target) {
    require_replaceable(target);
    const fs::path partial = target.string() + ".partial";
    if (saved_ && resume_partial(target, partial)) return;
    open_alone(partial, O_WRONLY | O_NOFOLLOW | O_NONBLOCK);
    file_.truncate(0);
    // A private file stays private, on any file system that has such a notion.
    struct stat old{};
    if (::stat(target.c_str(), &old) == 0) ::fchmod(file_.descriptor.get(), old.st_mode & 0777);
    target_ = target;
    write_lines(header());
  }

  void open_to_append() {
    open_alone(options_.path, O_RDWR);
    if (saved_) resume_appending();
    appends_ = true;
    opened_ = file_.status();
    // Without notices, the path is still looked at before each write.
    notices_ = Descriptor(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
    ::inotify_add_watch(notices_.get(), file_.path.c_str(), IN_MOVE_SELF | IN_ATTRIB);

    if (opened_.st_size == 0) return write_lines(header());
    if (!header().empty()) file_.require_header(header());
    if (file_.read_at(opened_.st_size - 1, 1) != "\n") write_lines("\n");
  }

  FileOptions options_;
  OutputFile file_;
  bool regular_ = false;            // And written by this sink alone.
  std::optional<fs::path> target_;  // The name that `file_` takes on success, if it has another.

  // With checkpoints:
  std::optional<StagedRows> staged_;
  std::optional<Saved> saved_;  // Until the file is open.
  off_t end_ = 0;               // Where the file ends after the rows that are prepared.
  bool is_unsynced_ = false;
  bool is_closed_ = false;

  // The rest are for a live query's regular file.
  bool appends_ = false;
  struct stat opened_{};
  Descriptor notices_;
  Instant look_at_ = never;
};

}  // namespace

std::unique_ptr<Sink> make_file_sink(FileOptions options) {
  return std::make_unique<FileSink>(std::move(options));
}

}  // namespace swell

#include "sink/folder/whole_files.hpp"

#include <fcntl.h>

#include <set>

#include "data/error.hpp"
#include "sink/core/file_calls.hpp"

namespace swell {
namespace {

namespace fs = std::filesystem;

void require_written(bool has_worked, const fs::path& path) {
  if (!has_worked) fail_to_write(path);
}

// A draft is hidden, and has an extension that no reader's glob takes.
class LocalFiles final : public WholeFiles {
 public:
  explicit LocalFiles(fs::path folder) : folder_(std::move(folder)) {}
  LocalFiles(const LocalFiles&) = delete;
  ~LocalFiles() override {
    if (file_) ::unlink(draft_.c_str());
  }

  void open() override {
    make_folders(folder_);
    require_written(::access(folder_.c_str(), W_OK) == 0, folder_);
  }

  void begin(const std::string& name, const std::string& draft) override {
    path_ = folder_ / name;
    draft_ = folder_ / ("." + draft + ".partial");
    make_folders(path_.parent_path());
    file_ = Descriptor(
        ::open(draft_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666));
    require_written(static_cast<bool>(file_), draft_);
  }

  void append(std::string_view bytes) override {
    require_written(write_whole(file_, bytes), path_);
  }

  void finish() override {
    require_written(::fdatasync(file_.get()) == 0 && ::rename(draft_.c_str(), path_.c_str()) == 0,
                    path_);
    file_ = {};
    for (fs::path folder = path_.parent_path();
         unsynced_.insert(folder).second && folder.native().size() > folder_.native().size();)
      folder = folder.parent_path();
  }

  // Not every file system can sync a folder.
  void sync() override {
    for (const fs::path& folder : std::exchange(unsynced_, {})) sync_folder(folder);
  }

 private:
  static void make_folders(const fs::path& folder) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) fail_to_write(folder, error.value());
  }

  fs::path folder_;
  fs::path path_;
  fs::path draft_;
  Descriptor file_;
  std::set<fs::path> unsynced_;
};

class S3Files final : public WholeFiles {
 public:
  S3Files(const fs::path& prefix, const S3Options& options, const StopEvent& stop)
      : prefix_(S3Path::of(prefix)), client_(options, stop) {}

  void open() override try { client_.list(prefix_, 1); } catch (const ServerRefusal& refusal) {
    throw QueryError("path", refusal.what());
  }
  void begin(const std::string& name, const std::string& /*draft*/) override {
    upload_.emplace(client_, prefix_ / name);
  }
  void append(std::string_view bytes) override { upload_->append(bytes); }
  void finish() override { upload_->finish(); }
  void sync() override {}

 private:
  S3Path prefix_;
  S3Client client_;
  std::optional<S3Upload> upload_;
};

}  // namespace

std::unique_ptr<WholeFiles> make_whole_files(const fs::path& folder, const S3Options& s3,
                                             const StopEvent& stop) try {
  if (is_s3(folder)) return std::make_unique<S3Files>(folder, s3, stop);
  return std::make_unique<LocalFiles>(folder);
} catch (const ServerRefusal& refusal) {
  throw QueryError("path", refusal.what());
}

}  // namespace swell

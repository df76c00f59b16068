#include "engine/checkpoint/folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <chrono>
#include <system_error>
#include <thread>

#include "data/error.hpp"

namespace swell {

namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_on(const char* deed, const fs::path& path, int error = errno) {
  throw std::system_error(error, std::generic_category(),
                          std::string("cannot ") + deed + " " + path.string());
}

// A checkpoint holds the user's rows, so only its owner may read it.
Descriptor open_in_folder(const fs::path& path, int flags) {
  Descriptor file(::open(path.c_str(), flags | O_CLOEXEC, 0600));
  if (!file) fail_on((flags & O_CREAT) != 0 ? "write" : "read", path);
  return file;
}

class FolderFile final : public Storage::File {
 public:
  explicit FolderFile(fs::path path)
      : path_(std::move(path)), file_(open_in_folder(path_, O_WRONLY | O_CREAT | O_TRUNC)) {}

  void append(Bytes bytes) override {
    if (!write_whole(file_, {reinterpret_cast<const char*>(bytes.data()), bytes.size()}))
      fail_on("write", path_);
  }

  void sync() override {
    if (::fdatasync(file_.get()) != 0) fail_on("write", path_);
  }

 private:
  fs::path path_;
  Descriptor file_;
};

}  // namespace

// The first node holds `lock`, and the others share `nodes.lock`. So the first node can also tell
// that a node of an earlier run is still there.
void Folder::claim(bool is_first_node) {
  std::error_code error;
  fs::create_directories(path_, error);
  if (error)
    throw QueryError::located("cannot keep checkpoints in " + path_.string() + ": " +
                              error.message());
  lock_ = is_first_node ? lock("lock", LOCK_EX) : lock("nodes.lock", LOCK_SH);
  if (is_first_node) lock("nodes.lock", LOCK_EX);
}

// A process that has just been killed takes a moment to let go.
Descriptor Folder::lock(const char* name, int how) const {
  constexpr int tries = 100;
  Descriptor file = open_in_folder(path_ / name, O_RDWR | O_CREAT);
  for (int i = 0; ::flock(file.get(), how | LOCK_NB) != 0; ++i) {
    if (errno != EWOULDBLOCK) fail_on("lock", path_ / name);
    if (i == tries)
      throw QueryError::located(
          "the checkpoint folder " + path_.string() +
          " is in use by another run; stop that one, or choose another folder");
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return file;
}

std::vector<std::string> Folder::list() const {
  std::vector<std::string> names;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_, error))
    names.push_back(entry.path().filename());
  if (error && error != std::errc::no_such_file_or_directory) fail_on("read", path_, error.value());
  return names;
}

size_t Folder::read(const std::string& name, uint64_t offset, std::span<std::byte> room) const {
  const Descriptor file = open_in_folder(path_ / name, O_RDONLY);
  size_t done = 0;
  for (ssize_t count = 1; count != 0 && done < room.size();) {
    count = ::pread(file.get(), &room[done], room.size() - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno != EINTR) fail_on("read", path_ / name);
    done += static_cast<size_t>(std::max<ssize_t>(count, 0));
  }
  return done;
}

std::unique_ptr<Storage::File> Folder::create(const std::string& name) {
  return std::make_unique<FolderFile>(path_ / name);
}

void Folder::rename(const std::string& from, const std::string& to) {
  if (::rename((path_ / from).c_str(), (path_ / to).c_str()) != 0) fail_on("write", path_ / to);
}

void Folder::remove(const std::string& name) {
  if (::unlink((path_ / name).c_str()) != 0 && errno != ENOENT) fail_on("remove", path_ / name);
}

void Folder::sync() {
  if (::fsync(open_in_folder(path_, O_RDONLY).get()) != 0) fail_on("write", path_);
}

}  // namespace swell

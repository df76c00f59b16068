#include "engine/checkpoint/bucket.hpp"

#include <map>

#include "client/s3/s3_client.hpp"
#include "data/error.hpp"
#include "data/layout.hpp"
#include "engine/checkpoint/folder.hpp"

namespace swell {
namespace {

constexpr size_t read_ahead_bytes = size_t{4} << 20;
constexpr size_t most_read_ahead = 8;

Text text_of(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

class BucketFile final : public Storage::File {
 public:
  BucketFile(S3Client& client, S3Path path) : upload_(client, std::move(path)) {}

  void append(Bytes bytes) override { upload_.append(text_of(bytes)); }
  void sync() override {}
  void close() override { upload_.finish(); }

 private:
  S3Upload upload_;
};

class Bucket final : public Storage {
 public:
  Bucket(std::filesystem::path path, bool uses_role)
      : path_(std::move(path)),
        prefix_(S3Path::of(path_) / ""),
        client_({{"checkpoints", ""}, uses_role}, stop_) {}

  const std::filesystem::path& path() const override { return path_; }
  bool has_locks() const override { return false; }
  void cancel() override { stop_.set(); }
  void claim(bool /*is_first_node*/) override { versions_.clear(); }

  std::vector<std::string> list() const override try {
    std::vector<std::string> names;
    for (const S3Object& object : client_.list(prefix_))
      names.push_back(object.key.substr(prefix_.key.size()));
    return names;
  } catch (const ServerRefusal& refusal) {
    throw QueryError::located(std::string("cannot keep checkpoints in ") + refusal.what());
  }

  size_t read(const std::string& name, uint64_t offset, std::span<std::byte> room) const override {
    const std::scoped_lock lock(mutex_);
    if (blocks_.size() > most_read_ahead) blocks_.clear();
    Block& block = blocks_[name];
    const uint64_t first = offset;
    for (bool is_fresh = false; !room.empty(); is_fresh = true) {
      const bool is_there = offset >= block.offset && offset < block.offset + block.bytes.size();
      if (!is_there || (!is_fresh && offset == 0)) block = fetch(name, offset);
      const Text bytes = Text(block.bytes).substr(offset - block.offset, room.size());
      room = copy_bytes(std::as_bytes(std::span(bytes)), room);
      offset += bytes.size();
      if (block.bytes.size() < read_ahead_bytes) break;
    }
    return offset - first;
  }

  std::unique_ptr<File> create(const std::string& name) override {
    return std::make_unique<BucketFile>(client_, prefix_ / name);
  }

  void replace(const std::string& name, Bytes bytes) override {
    const std::scoped_lock lock(mutex_);
    const auto known = versions_.find(name);
    std::optional<std::string> version =
        client_.put(prefix_ / name, text_of(bytes),
                    known == versions_.end() ? "If-None-Match: *" : "If-Match: " + known->second);
    // A first try may have worked, and lost its answer.
    if (const auto found = version ? std::nullopt : client_.get(prefix_ / name, 0, bytes.size());
        found && found->body == text_of(bytes))
      version = found->etag;
    if (!version)
      throw TakenOver("another run has taken over the checkpoints in " + path_.string());
    versions_[name] = *version;
  }

  void remove(const std::string& name) override {
    client_.remove(prefix_ / name);
    const std::scoped_lock lock(mutex_);
    blocks_.erase(name);
  }

  void sync() override {}

 private:
  struct Block {
    uint64_t offset = 0;
    std::string bytes;
  };

  // Once this run has seen a version of the manifest, only its own writes give it another.
  Block fetch(const std::string& name, uint64_t offset) const {
    std::optional<HttpResponse> found = client_.get(prefix_ / name, offset, read_ahead_bytes);
    if (!found)
      throw std::system_error(ENOENT, std::generic_category(),
                              "cannot read " + (prefix_ / name).text());
    if (name == manifest_name) versions_.try_emplace(name, found->etag);
    return {offset, std::move(found->body)};
  }

  std::filesystem::path path_;
  S3Path prefix_;
  StopEvent stop_;
  mutable S3Client client_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, Block> blocks_;  // A read from the start of a file never uses one.
  mutable std::map<std::string, std::string> versions_;
};

}  // namespace

std::unique_ptr<Storage> open_storage(const std::filesystem::path& path, bool uses_role) try {
  if (is_s3(path)) return std::make_unique<Bucket>(path, uses_role);
  return std::make_unique<Folder>(path);
} catch (const ServerRefusal& refusal) {
  throw QueryError::located(refusal.what());
}

}  // namespace swell

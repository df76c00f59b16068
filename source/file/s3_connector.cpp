#include "source/file/s3_connector.hpp"

#include "format/bytes/input_error.hpp"

namespace swell {
namespace {

class S3Connector final : public PullConnector {
 public:
  S3Connector(const std::filesystem::path& pattern, FileOrder order, const S3Options& options)
      : pattern_(S3Path::of(pattern)), order_(order), options_(options), client_(options, stop_) {}

  std::string name() const override {
    return (is_open_ ? path_of(objects_[current_]) : pattern_).text();
  }
  bool is_replayable() const override { return true; }
  bool is_collection() const override { return has_wildcard(pattern_.key); }
  int descriptor() const override { return -1; }
  bool is_seekable_by_name() const override { return true; }

  std::unique_ptr<PullConnector> sibling() const override {
    auto other = std::make_unique<S3Connector>(pattern_.text(), order_, options_);
    other->objects_ = objects_;
    return other;
  }

  void discover() override try {
    const std::string& key = pattern_.key;
    objects_ = client_.list({pattern_.bucket, key.substr(0, key.find_first_of("*?["))},
                            is_collection() ? SIZE_MAX : 1000);
    std::erase_if(objects_, [&](const S3Object& object) {
      return object.key.ends_with('/') || !matches_glob(key, object.key);
    });
    std::ranges::sort(objects_, [this](const S3Object& a, const S3Object& b) {
      return comes_before(a.key, b.key, order_);
    });
    if (objects_.empty()) throw QueryError("path", "no object matches '" + pattern_.text() + "'");
  } catch (const ServerRefusal& refusal) {
    throw QueryError("path", refusal.what());
  }

  std::vector<Split> splits() const override {
    std::vector<Split> splits;
    splits.reserve(objects_.size());
    for (const S3Object& object : objects_)
      splits.push_back({.name = path_of(object).text(), .size = object.size});
    return splits;
  }

  void open_split(size_t index) override {
    is_open_ = true;
    current_ = index;
    block_.clear();
    rewind();
  }

  // The blocks grow, since a sample may need only the start of each object.
  size_t read(std::span<char> room, Instant /*deadline*/, bool /*mid_row*/) override try {
    if (stopping() || position_ == size())
      end_ = stopping() ? EndReason::stopped : EndReason::complete;
    if (end_) return 0;
    if (position_ < block_start_ || position_ >= block_start_ + block_.size())
      block_ = fetch(block_start_ = position_, std::max<size_t>(position_, size_t{1} << 20));
    const size_t count = block_.copy(room.data(), room.size(), position_ - block_start_);
    position_ += count;
    return count;
  } catch (const RetryCancelled&) {
    end_ = EndReason::stopped;
    return 0;
  }

  uint64_t size() const override { return objects_[current_].size; }
  void read_at(uint64_t offset, std::span<char> room) override {
    for (size_t done = 0; done < room.size();)
      done += fetch(offset + done, room.size() - done).copy(room.data() + done, room.size() - done);
  }

  std::optional<EndReason> end() const override { return end_; }
  bool seekable() const override { return true; }
  void rewind() override {
    position_ = 0;
    end_.reset();
  }
  size_t capacity() const override { return S3Client::block_bytes; }
  void stop() override { stop_.set(); }
  bool stopping() const override { return stop_.is_set(); }

 private:
  S3Path path_of(const S3Object& object) const { return {pattern_.bucket, object.key}; }

  std::string fetch(uint64_t offset, size_t length) {
    const S3Object& object = objects_[current_];
    std::optional<HttpResponse> found = client_.get(path_of(object), offset, length, object.etag);
    if (!found || found->body.empty())
      throw InputError("the object was removed or cut while it was read");
    return std::move(found->body);
  }

  S3Path pattern_;
  FileOrder order_;
  S3Options options_;
  StopEvent stop_;
  S3Client client_;
  std::vector<S3Object> objects_;
  bool is_open_ = false;
  size_t current_ = 0;
  uint64_t position_ = 0;
  std::optional<EndReason> end_;
  uint64_t block_start_ = 0;
  std::string block_;
};

}  // namespace

std::unique_ptr<PullConnector> make_s3_connector(const std::filesystem::path& pattern,
                                                 FileOrder order, const S3Options& options) try {
  return std::make_unique<S3Connector>(pattern, order, options);
} catch (const ServerRefusal& refusal) {
  throw QueryError("path", refusal.what());
}

}  // namespace swell

#include "source/file/glob_connector.hpp"

#include "data/error.hpp"
#include "source/core/byte_stream.hpp"
#include "source/file/glob.hpp"

namespace swell {
namespace {

class GlobConnector final : public ByteStream {
 public:
  explicit GlobConnector(std::filesystem::path pattern)
      : ByteStream(pattern), pattern_(std::move(pattern)) {}

  void discover() override {
    for (const auto& file : files_matching(pattern_)) files_.push_back({file.string()});
    if (files_.empty()) throw QueryError("path", "no file matches '" + pattern_.string() + "'");
  }

  bool is_replayable() const override { return true; }
  bool is_collection() const override { return true; }

  std::vector<Split> splits() const override {
    std::vector<Split> splits = files_;
    splits[current_].position = position();
    return splits;
  }

  void open_split(size_t index) override {
    files_[current_].position = position();
    // Going back, as after a sample, leaves the later files unread.
    for (; current_ > index; --current_) files_[current_].position = 0;
    current_ = index;
    open_instead(files_[index].name);
  }

 private:
  std::filesystem::path pattern_;
  std::vector<Split> files_;
  size_t current_ = 0;
};

}  // namespace

std::unique_ptr<PullConnector> make_glob_connector(std::filesystem::path pattern) {
  return std::make_unique<GlobConnector>(std::move(pattern));
}

}  // namespace swell

#include "source/file/glob_connector.hpp"

#include "data/error.hpp"
#include "source/core/byte_stream.hpp"
#include "source/file/glob.hpp"

namespace swell {
namespace {

class GlobConnector final : public ByteStream {
 public:
  GlobConnector(std::filesystem::path pattern, FileOrder order, std::vector<Split> files = {})
      : ByteStream(pattern),
        pattern_(std::move(pattern)),
        order_(order),
        files_(std::move(files)) {}

  void discover() override {
    std::error_code ignored;
    for (const auto& file : files_matching(pattern_, order_))
      files_.push_back({.name = file.string(), .size = file_size(file, ignored)});
    if (files_.empty()) throw QueryError("path", "no file matches '" + pattern_.string() + "'");
  }

  bool is_replayable() const override { return true; }
  bool is_collection() const override { return true; }
  bool is_seekable_by_name() const override { return true; }
  std::unique_ptr<PullConnector> sibling() const override {
    return std::make_unique<GlobConnector>(pattern_, order_, files_);
  }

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
  FileOrder order_;
  std::vector<Split> files_;
  size_t current_ = 0;
};

}  // namespace

std::unique_ptr<PullConnector> make_glob_connector(std::filesystem::path pattern, FileOrder order) {
  return std::make_unique<GlobConnector>(std::move(pattern), order);
}

}  // namespace swell

#include "format/parquet/module/arrow_module.hpp"

namespace swell {
namespace {

class InputFile final : public arrow::io::RandomAccessFile {
 public:
  explicit InputFile(RandomInput input) : input_(std::move(input)) {}

  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }
  arrow::Result<int64_t> GetSize() override { return static_cast<int64_t>(input_.size); }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Seek(int64_t position) override {
    if (position < 0) return arrow::Status::IOError("it points before its own start");
    position_ = position;
    return arrow::Status::OK();
  }

  arrow::Result<int64_t> Read(int64_t wanted, void* out) override try {
    const int64_t count = available(wanted);
    input_.read(static_cast<uint64_t>(position_),
                {static_cast<char*>(out), static_cast<size_t>(count)});
    position_ += count;
    return count;
  } catch (const std::exception& error) {
    return arrow::Status::IOError(error.what());
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t wanted) override {
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> buffer,
                          arrow::AllocateBuffer(available(wanted)));
    ARROW_RETURN_NOT_OK(Read(buffer->size(), buffer->mutable_data()));
    return buffer;
  }

 private:
  int64_t available(int64_t wanted) const {
    return std::max<int64_t>(std::min(wanted, static_cast<int64_t>(input_.size) - position_), 0);
  }

  RandomInput input_;
  int64_t position_ = 0;
};

std::unique_ptr<ArrowFile> open(ArrowEncoding encoding, RandomInput input) {
  const auto file = std::make_shared<InputFile>(std::move(input));
  return encoding == ArrowEncoding::parquet ? open_parquet(file) : open_ipc(file);
}

}  // namespace

extern "C" const ArrowModule swell_module{SWELL_VERSION, open, make_feed, make_output};

}  // namespace swell

#include "sink/object_sink.hpp"

#include "sink/core/byte_sink.hpp"

namespace swell {
namespace {

class ObjectSink final : public ByteSink {
 public:
  ObjectSink(const S3Path& path, OutputFormatPtr format, const S3Options& options)
      : ByteSink(std::move(format)),
        path_(path),
        client_(options, make_stop_event()),
        upload_(client_, path) {}

  void open() override try {
    client_.list(path_, 1);
    emit(header());
  } catch (const ServerRefusal& refusal) {
    throw QueryError("path", refusal.what());
  }

  void succeed() override { upload_.finish(); }

 private:
  void emit(std::string_view bytes) override { upload_.append(bytes); }

  S3Path path_;
  S3Client client_;
  S3Upload upload_;
};

}  // namespace

std::unique_ptr<Sink> make_object_sink(const S3Path& path, OutputFormatPtr format,
                                       const S3Options& options) try {
  return std::make_unique<ObjectSink>(path, std::move(format), options);
} catch (const ServerRefusal& refusal) {
  throw QueryError("path", refusal.what());
}

}  // namespace swell

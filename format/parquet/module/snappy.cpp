// The Snappy in Apache's wheel was built with little inlining, and takes a third longer than the
// system's. libparquet asks for its codecs by a symbol, which it looks for in this module first.
#ifdef SWELL_FETCHED_ARROW
#include <arrow/util/compression.h>
#include <snappy-c.h>

#include "format/parquet/module/arrow_module.hpp"

namespace arrow::util {
namespace {

class SystemSnappy final : public Codec {
 public:
  Result<int64_t> Decompress(int64_t count, const uint8_t* bytes, int64_t room,
                             uint8_t* out) override {
    return through(snappy_uncompress, count, bytes, room, out);
  }
  Result<int64_t> Compress(int64_t count, const uint8_t* bytes, int64_t room,
                           uint8_t* out) override {
    return through(snappy_compress, count, bytes, room, out);
  }
  int64_t MaxCompressedLen(int64_t count, const uint8_t* /*bytes*/) override {
    return static_cast<int64_t>(snappy_max_compressed_length(static_cast<size_t>(count)));
  }

  Compression::type compression_type() const override { return Compression::SNAPPY; }
  int minimum_compression_level() const override { return kUseDefaultCompressionLevel; }
  int maximum_compression_level() const override { return kUseDefaultCompressionLevel; }
  int default_compression_level() const override { return kUseDefaultCompressionLevel; }
  Result<std::shared_ptr<Compressor>> MakeCompressor() override { return no_streams(); }
  Result<std::shared_ptr<Decompressor>> MakeDecompressor() override { return no_streams(); }

 private:
  static Status no_streams() { return Status::NotImplemented("Snappy has no streams"); }

  static Result<int64_t> through(decltype(snappy_compress) call, int64_t count,
                                 const uint8_t* bytes, int64_t room, uint8_t* out) {
    auto length = static_cast<size_t>(room);
    if (call(reinterpret_cast<const char*>(bytes), static_cast<size_t>(count),
             reinterpret_cast<char*>(out), &length) != SNAPPY_OK)
      return Status::IOError("a page of Snappy is damaged");
    return static_cast<int64_t>(length);
  }
};

}  // namespace

// The wheel's other overload does not come back here.
Result<std::unique_ptr<Codec>> Codec::Create(Compression::type codec, const CodecOptions& options) {
  if (codec == Compression::SNAPPY) return std::make_unique<SystemSnappy>();
  return Create(codec, options.compression_level);
}

}  // namespace arrow::util
#endif

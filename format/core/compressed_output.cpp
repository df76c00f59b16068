#define ZLIB_CONST
#include "format/core/compressed_output.hpp"

#include <zlib.h>
#include <zstd.h>

#include <array>
#include <stdexcept>

namespace swell {
namespace {

class Compressor {
 public:
  virtual ~Compressor() = default;
  virtual void compress(Text plain, bool is_last, std::string& out) = 0;

 protected:
  std::array<char, 65536> room{};
};

class GzipCompressor final : public Compressor {
 public:
  GzipCompressor() {
    constexpr int gzip_wrapper = 16;
    constexpr int memory_level = 8;
    if (deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + gzip_wrapper,
                     memory_level, Z_DEFAULT_STRATEGY) != Z_OK)
      throw std::bad_alloc();
  }
  GzipCompressor(const GzipCompressor&) = delete;
  ~GzipCompressor() override { deflateEnd(&stream_); }

  void compress(Text plain, bool is_last, std::string& out) override {
    stream_.next_in = reinterpret_cast<const Bytef*>(plain.data());
    stream_.avail_in = static_cast<uInt>(plain.size());
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(room.data());
      stream_.avail_out = static_cast<uInt>(room.size());
      deflate(&stream_, is_last ? Z_FINISH : Z_NO_FLUSH);
      out.append(room.data(), room.size() - stream_.avail_out);
    } while (stream_.avail_out == 0);
  }

 private:
  z_stream stream_{};
};

class ZstdCompressor final : public Compressor {
 public:
  ZstdCompressor() { ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1); }

  void compress(Text plain, bool is_last, std::string& out) override {
    ZSTD_inBuffer in{plain.data(), plain.size(), 0};
    for (size_t left = 1; is_last ? left > 0 : in.pos < in.size;) {
      ZSTD_outBuffer packed{room.data(), room.size(), 0};
      left = ZSTD_compressStream2(context_.get(), &packed, &in,
                                  is_last ? ZSTD_e_end : ZSTD_e_continue);
      if (ZSTD_isError(left)) throw std::runtime_error(ZSTD_getErrorName(left));
      out.append(room.data(), packed.pos);
    }
  }

 private:
  std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
};

class CompressingWriter final : public RowWriter {
 public:
  CompressingWriter(std::unique_ptr<RowWriter> rows, std::unique_ptr<Compressor> compressor)
      : rows_(std::move(rows)), compressor_(std::move(compressor)), plain_(rows_->header()) {}

  void append(std::string& out, std::span<const Column> columns, size_t row) override {
    constexpr size_t piece_bytes = size_t{128} << 10;
    rows_->append(plain_, columns, row);
    if (plain_.size() < piece_bytes) return;
    compressor_->compress(plain_, false, out);
    plain_.clear();
  }

  std::string trailer() override {
    std::string out;
    compressor_->compress(plain_ += rows_->trailer(), true, out);
    return out;
  }

 private:
  std::unique_ptr<RowWriter> rows_;
  std::unique_ptr<Compressor> compressor_;
  std::string plain_;
};

class CompressedOutput final : public OutputFormat {
 public:
  CompressedOutput(OutputFormatPtr plain, Compression compression)
      : plain_(std::move(plain)), compression_(compression) {}

  std::unique_ptr<RowWriter> make_writer(const Schema& schema) const override {
    std::unique_ptr<Compressor> compressor;
    if (compression_ == Compression::gzip) compressor = std::make_unique<GzipCompressor>();
    if (compression_ != Compression::gzip) compressor = std::make_unique<ZstdCompressor>();
    return std::make_unique<CompressingWriter>(plain_->make_writer(schema), std::move(compressor));
  }

 private:
  OutputFormatPtr plain_;
  Compression compression_;
};

}  // namespace

OutputFormatPtr make_compressed_output(OutputFormatPtr plain, Compression compression) {
  return std::make_shared<CompressedOutput>(std::move(plain), compression);
}

}  // namespace swell

// gzip and zstd. A file may hold several of their streams, end to end.
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <algorithm>

#include "format/bytes/decoder.hpp"
#include "format/bytes/input_error.hpp"

namespace swell {
namespace {

class Gzip final : public Decoder {
 public:
  Gzip() {
    constexpr int gzip_wrapper = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_wrapper) != Z_OK) throw std::bad_alloc();
  }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip() override { inflateEnd(&stream_); }

  std::string name() const override { return "gzip"; }
  bool may_end() const override { return between_; }

  size_t decode(std::string_view& input, std::span<char> room) override {
    stream_.next_out = reinterpret_cast<Bytef*>(room.data());
    stream_.avail_out = static_cast<uInt>(room.size());
    do {
      // Tape and block devices pad with zeros.
      if (between_) input.remove_prefix(std::min(input.find_first_not_of('\0'), input.size()));
      if (between_ && input.empty()) break;
      stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
      stream_.avail_in = static_cast<uInt>(input.size());
      const int status = inflate(&stream_, Z_NO_FLUSH);
      input.remove_prefix(input.size() - stream_.avail_in);
      between_ = status == Z_STREAM_END;
      if (between_) inflateReset(&stream_);
      // After what it gave before the fault, the next call meets that again.
      if (status < 0 && status != Z_BUF_ERROR && stream_.avail_out == room.size())
        throw InputError(stream_.msg ? stream_.msg : zError(status));
    } while (!input.empty() && stream_.avail_out == room.size());
    return room.size() - stream_.avail_out;
  }

 private:
  z_stream stream_{};
  bool between_ = false;
};

class Zstd final : public Decoder {
 public:
  std::string name() const override { return "zstd"; }
  bool may_end() const override { return between_; }

  size_t decode(std::string_view& input, std::span<char> room) override {
    ZSTD_outBuffer out{room.data(), room.size(), 0};
    while (!(between_ && input.empty())) {
      ZSTD_inBuffer in{input.data(), input.size(), 0};
      const size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
      if (ZSTD_isError(status)) throw InputError(ZSTD_getErrorName(status));
      input.remove_prefix(in.pos);
      between_ = status == 0;
      if (out.pos > 0 || input.empty()) break;
    }
    return out.pos;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool between_ = false;
};

}  // namespace

DecoderChoice choose_decompressor(std::string_view start, bool all) {
  constexpr std::string_view gzip = "\x1F\x8B";
  // The last is a frame to skip, which pzstd writes first.
  for (const std::string_view magic : {gzip, {"\x28\xB5\x2F\xFD"}, {"\x50\x2A\x4D\x18"}}) {
    if (start.starts_with(gzip)) return std::make_unique<Gzip>();
    if (start.starts_with(magic)) return std::make_unique<Zstd>();
    if (!all && magic.starts_with(start)) return std::nullopt;
  }
  return nullptr;
}

}  // namespace swell

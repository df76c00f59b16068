// gzip and zstd. A file may hold several of their streams, end to end.
#define ZLIB_CONST
#include "format/bytes/decompressor.hpp"

#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "format/bytes/input_error.hpp"

namespace swell {
namespace {

class Gzip final : public Decompressor {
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

class Zstd final : public Decompressor {
 public:
  // The default limit is below the windows of `zstd --long`.
  Zstd() {
    const int most = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound;
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, most);
  }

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

struct Magic {
  std::string_view pattern;  // A question mark stands for any byte.
  std::string_view format;
  std::string_view advice = "decompress it, or use gzip or zstd";

  // As far as the shorter of the two goes.
  bool agrees_with(std::string_view start) const {
    const auto is_same = [](char wanted, char found) { return wanted == '?' || wanted == found; };
    return std::ranges::equal(pattern.substr(0, start.size()), start.substr(0, pattern.size()),
                              is_same);
  }
};

constexpr auto magics = std::to_array<Magic>({
    {"\x1F\x8B", "compressed with gzip", "it is unpacked only once"},
    {"\x28\xB5\x2F\xFD", "compressed with zstd", "it is unpacked only once"},
    {"?\x2A\x4D\x18", "compressed with zstd", "it is unpacked only once"},  // A frame to skip.
    {"\xFD\x37zXZ", "compressed with xz"},
    {"BZh?1AY&SY", "compressed with bzip2"},
    {"BZh?\x17rE8P", "compressed with bzip2"},  // An empty stream.
    {"\x04\x22\x4D\x18", "compressed with lz4"},
    {"\x1F\x9D", "compressed with compress"},
    {"7z\xBC\xAF", "a 7z archive", "unpack it"},
    {"PK\x03\x04", "a zip archive or a workbook", "unpack it, or save it as CSV"},
    {"\xD0\xCF\x11\xE0", "a workbook", "save it as CSV"},
    {"PAR1\x15", "Parquet", R"(set "format": "parquet")"},
    {"ARROW1", "Arrow", R"(set "format": "arrow")"},
    {"\xFF\xFF\xFF\xFF", "Arrow", R"(set "format": "arrow")"},
});

const Magic* magic_of(std::string_view start) {
  const auto* found = std::ranges::find_if(magics, [start](const Magic& magic) {
    return start.size() >= magic.pattern.size() && magic.agrees_with(start);
  });
  return found == magics.end() ? nullptr : found;
}

}  // namespace

bool may_begin_magic(std::string_view start) {
  return std::ranges::any_of(magics, [start](const Magic& magic) {
    return start.size() < magic.pattern.size() && magic.agrees_with(start);
  });
}

std::unique_ptr<Decompressor> choose_decompressor(std::string_view start) {
  const Magic* magic = magic_of(start);
  if (magic && magic->format.ends_with("gzip")) return std::make_unique<Gzip>();
  if (magic && magic->format.ends_with("zstd")) return std::make_unique<Zstd>();
  return nullptr;
}

void refuse_packed(std::string_view start) {
  if (const Magic* magic = magic_of(start))
    throw InputError(fmt::format("this is {}; {}", magic->format, magic->advice));
}

}  // namespace swell

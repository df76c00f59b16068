// Character encodings, by iconv.
#include <iconv.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "data/error.hpp"
#include "data/suggestion.hpp"
#include "format/bytes/decoder.hpp"

namespace swell {
namespace {

using namespace std::string_view_literals;

class Transcoder final : public Decoder {
 public:
  Transcoder(std::string name, iconv_t state)
      : name_(std::move(name)), state_(state, iconv_close) {}

  std::string name() const override { return name_; }

  size_t decode(std::string_view& input, std::span<char> room) override {
    char* out = room.data();
    size_t spare = room.size();
    while (!input.empty() && spare > 0) {
      char* in = const_cast<char*>(input.data());
      size_t left = input.size();
      const bool failed = iconv(state_.get(), &in, &left, &out, &spare) == SIZE_MAX;
      input.remove_prefix(input.size() - left);
      if (!failed || errno != EILSEQ || spare == 0 || input.size() < unit()) break;
      *out++ = '\xFF';
      --spare;
      input.remove_prefix(unit());
    }
    return room.size() - spare;
  }

 private:
  size_t unit() const {
    const auto is = [this](const char* part) { return strcasestr(name_.c_str(), part) != nullptr; };
    return is("UTF-16") || is("UTF16") ? 2 : is("UTF-32") || is("UTF32") ? 4 : 1;
  }

  std::string name_;
  std::unique_ptr<void, int (*)(iconv_t)> state_;
};

}  // namespace

std::string Decoder::decode_all(std::string_view& input) {
  std::string all;
  std::array<char, 4096> room;
  while (const size_t count = decode(input, room)) all.append(room.data(), count);
  return all;
}

std::unique_ptr<Decoder> make_transcoder(const std::string& encoding) {
  // As Python spells them, some have dashes that iconv's names lack.
  std::string compact = encoding;
  std::erase_if(compact, [](char c) { return c == '-' || c == '_'; });
  if (strcasecmp(compact.c_str(), "utf8") == 0 || strcasecmp(compact.c_str(), "utf8sig") == 0)
    return nullptr;
  const auto is_in_a_name = [](unsigned char c) { return std::isalnum(c) != 0; };
  for (const std::string& name : {encoding, compact}) {
    if (compact.empty() || !std::ranges::all_of(compact, is_in_a_name)) break;
    iconv_t state = iconv_open("UTF-8", name.c_str());
    if (reinterpret_cast<intptr_t>(state) != -1) return std::make_unique<Transcoder>(name, state);
  }
  throw QueryError("encoding",
                   "found " + quote(encoding) +
                       ", expected one that `iconv -l` lists, such as 'windows-1252' or 'utf-16'");
}

DecoderChoice choose_transcoder(std::string_view start, bool all, bool guess) {
  const bool may_be_wide = start.find_first_of("\0\xFF\xFE"sv) < 2;
  if (!all && start.size() < (may_be_wide ? 4 : 2)) return std::nullopt;
  if (start.starts_with("\xFF\xFE\0\0"sv)) return make_transcoder("UTF-32LE");
  if (start.starts_with("\0\0\xFE\xFF"sv)) return make_transcoder("UTF-32BE");
  if (start.starts_with("\xFF\xFE")) return make_transcoder("UTF-16LE");
  if (start.starts_with("\xFE\xFF")) return make_transcoder("UTF-16BE");
  if (!guess || start.size() < 4) return nullptr;
  if (start[0] != 0 && start[1] == 0)
    return make_transcoder(start[2] == 0 && start[3] == 0 ? "UTF-32LE" : "UTF-16LE");
  if (start[0] == 0 && start[1] != 0) return make_transcoder("UTF-16BE");
  return nullptr;
}

}  // namespace swell

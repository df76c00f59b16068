#include "format/bytes/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <utility>

#include "data/error.hpp"
#include "data/suggestion.hpp"
#include "data/utf8.hpp"
#include "format/bytes/characters.hpp"

namespace swell {

using namespace std::string_view_literals;

std::string choose_encoding(const std::optional<std::string>& stated, std::string_view start,
                            std::string_view sample) {
  if (stated) return *stated;
  if (start.starts_with(byte_order_mark)) return "utf-8";
  if (start.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
  if (start.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  if (start.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (start.starts_with("\xFE\xFF")) return "UTF-16BE";
  if (start.size() == 4 && start[0] != 0 && start[1] == 0)
    return start.ends_with("\0\0"sv) ? "UTF-32LE" : "UTF-16LE";
  if (start.size() == 4 && start[0] == 0 && start[1] != 0) return "UTF-16BE";
  return is_utf8(sample) ? "utf-8" : "windows-1252";
}

namespace {

// Null for UTF-8.
std::shared_ptr<void> open_converter(const std::string& encoding) {
  // As Python spells them, some have dashes that iconv's names lack.
  std::string compact = expr::lower(encoding);
  std::erase_if(compact, [](char c) { return c == '-' || c == '_'; });
  if (compact == "utf8" || compact == "utf8sig") return nullptr;
  // iconv's Shift JIS has a yen sign for the backslash, which is not what files mean by it.
  const bool is_shift_jis =
      compact.ends_with("shiftjis") || compact == "sjis" || compact == "mskanji";
  const auto is_in_a_name = [](unsigned char c) { return std::isalnum(c) != 0; };
  for (const std::string& name : {is_shift_jis ? "CP932" : encoding, compact}) {
    if (compact.empty() || !std::ranges::all_of(compact, is_in_a_name)) break;
    iconv_t state = iconv_open("UTF-8", name.c_str());
    if (reinterpret_cast<intptr_t>(state) != -1) return {state, iconv_close};
  }
  throw QueryError("encoding",
                   "found " + quote(encoding) +
                       ", expected one that `iconv -l` lists, such as 'windows-1252' or 'utf-16'");
}

// The zero bytes that make one NUL.
size_t unit_bytes_of(const std::string& encoding) {
  std::array<char, 4> zeros{};
  std::array<char, 4> nuls{};
  char* in = zeros.data();
  char* out = nuls.data();
  size_t left = zeros.size();
  size_t room = nuls.size();
  iconv(open_converter(encoding).get(), &in, &left, &out, &room);
  return room == nuls.size() ? 1 : zeros.size() / (nuls.size() - room);
}

// Without the bytes at the end that more may complete.
std::string_view whole_characters(std::string_view bytes) {
  for (int i = 0; i < 3 && !bytes.empty() && expr::is_continuation(bytes.back()); ++i)
    bytes.remove_suffix(1);
  if (!bytes.empty() && (bytes.back() & 0xC0) == 0xC0) bytes.remove_suffix(1);
  return bytes;
}

}  // namespace

void check_encoding(const std::string& name) { open_converter(name); }

std::string_view TextDecoder::decode(std::string_view bytes, bool at_end) {
  if (has_given_text_ && held_.empty() && !converter_ && (is_chosen_ || is_ascii(bytes)))
    return bytes;
  held_ += bytes;
  if (start_.empty()) {
    const bool is_plain = held_.size() >= 2 && held_[0] > 0 && held_[1] > 0;
    if (!at_end && !is_plain && held_.size() < 4) return {};
    start_ = held_.substr(0, 4);
  }
  // A file may have been cut in the middle of a character, which says nothing of the others.
  std::string_view whole = whole_characters(held_);
  if (at_end && is_ascii(whole)) whole = held_;
  if (!is_chosen_) choose(whole);
  if (converter_) {
    convert(at_end);
  } else {
    const size_t count = is_chosen_ ? held_.size() : whole.size();
    text_.assign(held_, 0, count);
    held_.erase(0, count);
  }
  if (!text_.empty() && !std::exchange(has_given_text_, true) && text_.starts_with(byte_order_mark))
    text_.erase(0, byte_order_mark.size());
  return text_;
}

void TextDecoder::save(ByteWriter& out) const {
  for (const std::string* text : {&start_, &encoding_, &held_}) out.put_text(*text);
  out.put(is_chosen_);
  out.put(has_given_text_);
}

void TextDecoder::load(ByteReader& in) {
  held_ = start_ = in.get_text();
  converter_ = open_converter(encoding_ = in.get_text());
  if (converter_) {
    unit_bytes_ = unit_bytes_of(encoding_);
    convert(false);  // A byte-order mark tells the converter the order.
  }
  held_ = in.get_text();
  is_chosen_ = in.get<bool>();
  has_given_text_ = in.get<bool>();
}

void TextDecoder::choose(std::string_view sample) {
  const bool is_evidence = may_be_windows_ && may_be_windows_(sample);
  encoding_ = choose_encoding(stated_, start_, is_evidence ? sample : "");
  converter_ = open_converter(encoding_);
  if (converter_) unit_bytes_ = unit_bytes_of(encoding_);
  is_chosen_ = stated_ || converter_ || start_.starts_with(byte_order_mark) || !is_ascii(sample);
}

void TextDecoder::convert(bool at_end) {
  char* in = held_.data();
  size_t left = held_.size();
  text_.clear();
  // A call with no input gives the letter that some encodings keep back for its accents.
  for (bool flushed = !at_end; left > 0 || !flushed;) {
    std::array<char, 4096> piece;
    char* out = piece.data();
    size_t room = piece.size();
    flushed = flushed || left == 0;
    const bool stopped =
        iconv(converter_.get(), left > 0 ? &in : nullptr, &left, &out, &room) == SIZE_MAX &&
        errno != E2BIG;
    const bool is_unfinished = errno == EINVAL || left < unit_bytes_;
    text_.append(piece.data(), out);
    if (!stopped) continue;
    if (is_unfinished && !at_end) break;
    text_ += '\xFF';
    const size_t skipped = std::min(left, unit_bytes_);
    in += skipped;
    left -= skipped;
  }
  held_.erase(0, held_.size() - left);
}

}  // namespace swell

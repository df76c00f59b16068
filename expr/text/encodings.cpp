// Text and bytes in other encodings, and their hashes.

// OpenSSL's newer interface allocates for every message.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <algorithm>
#include <array>
#include <charconv>

#include <openssl/evp.h>
#include <openssl/md5.h>
#include <openssl/sha.h>
#include <simdjson.h>

#include "data/ascii.hpp"
#include "data/percent_encoding.hpp"
#include "expr/functions/families.hpp"

namespace swell::expr {

namespace {

constexpr Text upper_hex = "0123456789ABCDEF";
constexpr Text lower_hex = "0123456789abcdef";

const unsigned char* as_bytes(Text text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}
unsigned char* as_bytes(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

NewText in_hex(std::span<const unsigned char> bytes, Text digits) {
  std::string& out = blank_draft();
  out.resize(2 * bytes.size());
  for (char* to = out.data(); const unsigned char byte : bytes) {
    *to++ = digits[byte / 16];
    *to++ = digits[byte % 16];
  }
  return {out};
}

NewText hex(Text bytes) { return in_hex({as_bytes(bytes), bytes.size()}, upper_hex); }

template <class Context, size_t Bytes, auto Start, auto Update, auto Finish>
NewText digest(Text message) {
  Context context;
  std::array<unsigned char, Bytes> hash;
  Start(&context);
  Update(&context, message.data(), message.size());
  Finish(hash.data(), &context);
  return in_hex(hash, lower_hex);
}

Text checked_utf8(Text bytes) {
  if (!simdjson::validate_utf8(bytes.data(), bytes.size())) throw Fault("bytes that are not UTF-8");
  return bytes;
}

NewText url_encode(Text text) {
  std::string& out = blank_draft();
  append_percent_encoded(out, text);
  return {out};
}

NewText url_decode(Text text) {
  std::string& out = blank_draft();
  append_percent_decoded(out, text);
  return {checked_utf8(out)};
}

NewText to_base64(Text bytes) {
  std::string& out = blank_draft();
  out.resize((bytes.size() + 2) / 3 * 4);
  EVP_EncodeBlock(as_bytes(out), as_bytes(bytes), static_cast<int>(bytes.size()));
  return {out};
}

NewText from_base64(Text text) {
  const size_t padding = text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0;
  const auto is_symbol = [](char c) { return is_letter(c) || is_digit(c) || c == '+' || c == '/'; };
  if (text.size() % 4 != 0 ||
      !std::ranges::all_of(text.substr(0, text.size() - padding), is_symbol))
    throw Fault("a text that is not base64");
  std::string& out = blank_draft();
  out.resize(text.size() / 4 * 3);
  if (!text.empty()) EVP_DecodeBlock(as_bytes(out), as_bytes(text), static_cast<int>(text.size()));
  return {Text(out).substr(0, out.size() - padding)};
}

}  // namespace

void add_encoding_functions(FunctionRegistry& all) {
  using enum TypeId;
  const auto of_text_or_bytes = [](Function& function, NewText (*encode)(Text)) {
    function.takes({string}, string, by_row(encode)).takes({blob}, string, by_row(encode));
  };
  all.add("url_encode(s)", "With %XX for all but letters, digits and `-._~`", "url_encode('a b/é')",
          "a%20b%2F%C3%A9")
      .takes({string}, string, by_row(url_encode));
  all.add("url_decode(s)", "The reverse. A `+` stays.", "url_decode('caf%C3%A9')", "café")
      .takes({string}, string, by_row(url_decode));
  of_text_or_bytes(all.add("md5(s)", "The MD5 of text or bytes, in hexadecimal",
                           "left(md5('a'), 8)", "0cc175b9"),
                   digest<MD5_CTX, MD5_DIGEST_LENGTH, MD5_Init, MD5_Update, MD5_Final>);
  of_text_or_bytes(
      all.add("sha256(s)", "The SHA-256 of text or bytes, in hexadecimal", "left(sha256('a'), 8)",
              "ca978112"),
      digest<SHA256_CTX, SHA256_DIGEST_LENGTH, SHA256_Init, SHA256_Update, SHA256_Final>);
  of_text_or_bytes(all.add("hex(s)", "Text or bytes in hexadecimal", "hex('é')", "C3A9"), hex);
  of_text_or_bytes(
      all.add("base64 to_base64(b)", "Bytes or text in base64", "base64(encode('tea'))", "dGVh"),
      to_base64);
  all.add("from_base64(s)", "The reverse, as a blob", "from_base64('AP8=')", R"(\x00\xFF)")
      .takes({string}, blob, by_row(from_base64));
  all.add("encode(s)", "The bytes of text", "encode('é')", R"(\xC3\xA9)")
      .takes({string}, blob, [](const Call& call) { return call.arguments[0]; });
  all.add("decode(b)", "The text of bytes, which must be UTF-8", "decode(from_base64('dGVh'))",
          "tea")
      .takes({blob}, string, by_row(checked_utf8));
  const VectorFunction count_bytes = by_row([](Text bytes) { return std::ssize(bytes); });
  all.add("octet_length(b)", "The number of bytes", "octet_length(encode('é'))", "2")
      .takes({string}, int64, count_bytes)
      .takes({blob}, int64, count_bytes);
}

}  // namespace swell::expr

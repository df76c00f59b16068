#include "transport/core/secrets.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <mutex>

namespace swell {
namespace {

constexpr size_t short_secret_bytes = 8;

struct Secrets {
  std::mutex mutex;
  std::map<std::string, std::string, std::greater<>> shown;  // A value comes before its prefixes.
};

Secrets& secrets() {
  static auto* const all = new Secrets;  // Threads may log while the process exits.
  return *all;
}

bool is_secret_at(const std::string& text, size_t at, const std::string& value) {
  const auto is_in_word = [&](size_t i) {
    return i < text.size() && std::isalnum(static_cast<unsigned char>(text[i])) != 0;
  };
  return text.compare(at, value.size(), value) == 0 &&
         (value.size() >= short_secret_bytes ||
          (!is_in_word(at - 1) && !is_in_word(at + value.size())));
}

}  // namespace

void keep_secret(const std::string& value, const std::string& shown) {
  const std::scoped_lock lock(secrets().mutex);
  if (!value.empty()) secrets().shown.emplace(value, shown);
}

std::string concealed(std::string text) {
  const std::scoped_lock lock(secrets().mutex);
  const auto& all = secrets().shown;
  if (all.empty()) return text;
  std::string result;
  for (size_t at = 0; at < text.size();) {
    const auto secret = std::ranges::find_if(
        all, [&](const auto& each) { return is_secret_at(text, at, each.first); });
    result += secret == all.end() ? text.substr(at, 1) : secret->second;
    at += secret == all.end() ? 1 : secret->first.size();
  }
  return result;
}

}  // namespace swell

#include "deploy/render/yaml.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <utf8proc.h>

namespace swell {
namespace {

// JSON's own escapes will not do: YAML refuses some characters that JSON leaves bare, and a pair of
// surrogates.
std::string scalar(std::string_view text) {
  std::string result = "\"";
  while (!text.empty()) {
    utf8proc_int32_t c = 0;
    const auto length =
        utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &c);
    if (length <= 0) throw UsageError("a name is not UTF-8, so it cannot be written in YAML");
    text.remove_prefix(static_cast<size_t>(length));
    if (c == '"' || c == '\\') result += '\\';
    result += c == '\n'              ? "\\n"
              : c >= ' ' && c < 0x7f ? std::string(1, static_cast<char>(c))
                                     : fmt::format("\\U{:08x}", c);
  }
  return result + '"';
}

// Its first line goes on from where `out` ends.
void append(const Json& value, const std::string& indent, std::string& out) {
  if (!value.is_structured() || value.empty()) {
    out += (value.is_string() ? scalar(value.get_ref<const std::string&>()) : value.dump()) + "\n";
    return;
  }
  bool first = true;
  for (const auto& [key, item] : value.items()) {
    if (!std::exchange(first, false)) out += indent;
    const bool nested = item.is_structured() && !item.empty();
    out += value.is_array() ? "- " : nested ? fmt::format("{}:\n  {}", key, indent) : key + ": ";
    append(item, indent + "  ", out);
  }
}

}  // namespace

std::string yaml_of(std::span<const Json> documents) {
  std::string text;
  for (const Json& document : documents) {
    if (!text.empty()) text += "---\n";
    append(document, "", text);
  }
  return text;
}

}  // namespace swell

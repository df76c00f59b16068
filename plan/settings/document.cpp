#include "plan/settings/document.hpp"

#include <algorithm>
#include <fstream>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "data/ascii.hpp"
#include "data/layout.hpp"
#include "data/limits.hpp"
#include "data/spelling.hpp"
#include "data/suggestion.hpp"
#include "plan/settings/files.hpp"
#include "plan/settings/strict_json.hpp"

namespace swell {
namespace {

std::vector<std::string> split_path(const std::string& path) {
  std::vector<std::string> keys(1);
  for (const char c : path) {
    if (c == '.' || c == '[') {
      keys.emplace_back();
    } else if (c != ']') {
      keys.back() += c;
    }
  }
  if (keys.size() > max_nesting || std::ranges::any_of(keys, &std::string::empty)) {
    throw UsageError("expected a path such as runtime.wait before the =");
  }
  return keys;
}

size_t index_in(const Json& list, const std::string& key) {
  const auto index = parse_int64(key);
  if (!index || *index < 0 || std::cmp_greater_equal(*index, list.size())) {
    throw UsageError(fmt::format("found {}, expected an index below {}", quote(key), list.size()));
  }
  return static_cast<size_t>(*index);
}

// A file with such a name may still hold a document, so its content has the last word.
void refuse_data(const std::filesystem::path& file) {
  constexpr std::array extensions{".csv", ".tsv",     ".jsonl", ".ndjson",
                                  ".log", ".parquet", ".gz",    ".zst"};
  const auto is_its_own = [&](Text extension) {
    return equal_in_any_case(file.extension().string(), extension);
  };
  std::error_code ignored;
  if (std::ranges::none_of(extensions, is_its_own) || !is_regular_file(file, ignored)) return;
  std::ifstream content(file);
  if (!content || (file_size(file, ignored) <= max_row_bytes && Json::accept(content))) return;
  throw UsageError(fmt::format(
      R"({} looks like data, and not like a query; a query is a JSON file that names its input, as in "sources": {{"in": {{"type": "file", "path": ...}}}})",
      file.string()));
}

}  // namespace

Document::Document(std::filesystem::path file, std::span<const std::string> overrides)
    : file_(std::move(file)) {
  refuse_data(file_);
  const std::string text = read_text_file(file_);
  try {
    root_ = std::make_shared<Json>(parse_strict_json(text));
  } catch (const UsageError& error) {
    throw UsageError(file_.string() + ": " + error.what());
  }
  apply_all(overrides);
}

Document::Document(std::shared_ptr<Json> root, std::filesystem::path file)
    : file_(std::move(file)), root_(std::move(root)) {}

std::filesystem::path Document::folder() const {
  const std::string folder = file_.parent_path();
  const bool is_descriptor = file_ == "/dev/stdin" || folder == "/dev/fd" ||
                             (folder.starts_with("/proc/") && folder.ends_with("/fd"));
  return is_descriptor ? "" : folder;
}

Document Document::of(std::filesystem::path file, const Json& root,
                      std::span<const std::string> overrides) {
  Document document(std::make_shared<Json>(root), std::move(file));
  document.apply_all(overrides);
  return document;
}

Document Document::with(const Json& root) const {
  Document changed = *this;
  changed.root_ = std::make_shared<Json>(root);
  return changed;
}

Document Document::with(std::shared_ptr<const Caller> caller) const {
  Document changed = *this;
  changed.caller_ = std::move(caller);
  return changed;
}

bool Document::is_script() const { return root_->is_object() && root_->contains("sql"); }

void Document::apply_all(std::span<const std::string> overrides) {
  for (const std::string& assignment : overrides) {
    try {
      apply(assignment);
    } catch (const UsageError& error) {
      throw UsageError("--set " + quote(assignment) + ": " + error.what());
    }
  }
}

void Document::apply(const std::string& assignment) {
  const size_t equals = assignment.find('=');
  if (equals == std::string::npos) throw UsageError("expected PATH=VALUE");
  const std::string text = assignment.substr(equals + 1);
  Json value = Json::accept(text) ? parse_strict_json(text) : Json(text);
  const std::vector<std::string> keys = split_path(assignment.substr(0, equals));

  Json* place = root_.get();
  std::string path;
  for (const std::string& key : keys) {
    const bool remove = value.is_null() && &key == &keys.back();
    if (place->is_array()) {
      const size_t index = index_in(*place, key);
      if (remove) return place->erase(index);
      place = &(*place)[index];
      path += fmt::format("[{}]", index);
    } else if (place->is_object() || place->is_null()) {
      if (value.is_null() && !place->contains(key)) {
        warnings_.push_back(fmt::format("--set {} removes nothing, since there is no key {}",
                                        quote(assignment), quote(key)));
        return;
      }
      if (remove) return static_cast<void>(place->erase(key));
      place = &(*place)[key];
      path += (path.empty() ? "" : ".") + key;
    } else {
      throw UsageError(
          fmt::format("{} is a {}, which has no keys", quote(path), place->type_name()));
    }
  }
  *place = std::move(value);
  overridden_.push_back(path);
}

bool Document::is_overridden(const std::string& path) const {
  return std::ranges::any_of(overridden_, [&path](const std::string& set) {
    return path == set || path.starts_with(set + ".") || path.starts_with(set + "[");
  });
}

std::string Document::canonical_text() const {
  return root_->dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace swell

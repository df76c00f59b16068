// A query or cluster file: JSON with comments, and the --set options that change it.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "plan/settings/caller.hpp"

namespace swell {

using Json = nlohmann::ordered_json;

// The command line, the query or the cluster file is wrong. The message is complete.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Document {
 public:
  // Each of `overrides` is PATH=VALUE. Throws UsageError.
  explicit Document(std::filesystem::path file, std::span<const std::string> overrides = {});
  // As if `file` held `root`.
  static Document of(std::filesystem::path file, const Json& root,
                     std::span<const std::string> overrides = {});
  // Its file and its record of overrides, with another root.
  Document with(const Json& root) const;
  // The same, for a program that runs it in its own process.
  Document with(std::shared_ptr<const Caller> caller) const;

  const std::filesystem::path& file() const { return file_; }
  // Where its relative paths start. For a document from a pipe, that is the current folder.
  std::filesystem::path folder() const;
  const Json& root() const { return *root_; }
  const Caller* caller() const { return caller_.get(); }  // Null on the command line.
  // It holds an SQL script, as its key `sql`, and that script's options.
  bool is_script() const;
  // True if the value at this JSON path came from the command line.
  bool is_overridden(const std::string& path) const;
  // A warning for each override that removes a key which is not there.
  const std::vector<std::string>& warnings() const { return warnings_; }
  // The same for documents that differ only in comments and spacing.
  std::string canonical_text() const;

 private:
  Document(std::shared_ptr<Json> root, std::filesystem::path file);

  void apply_all(std::span<const std::string> overrides);
  void apply(const std::string& assignment);

  std::filesystem::path file_;
  std::shared_ptr<Json> root_;  // Copies share it, since only the constructor changes it.
  std::shared_ptr<const Caller> caller_;
  std::vector<std::string> overridden_;
  std::vector<std::string> warnings_;
};

}  // namespace swell

// The folder that a query was started in. Its relative paths stay there, whatever folder the
// program goes on to.
#pragma once

#include <filesystem>
#include <string>

#include <boost/algorithm/string/erase.hpp>

namespace swell {

class StartFolder {
 public:
  // If the current folder has been deleted, no relative path leads anywhere.
  StartFolder() {
    std::error_code error;
    const std::filesystem::path current = std::filesystem::current_path(error);
    if (!error) prefix_ = current / "./";
  }

  const std::string& prefix() const { return prefix_; }
  // The message with its paths as the query has them. The prefix's dot tells them from the paths
  // that were written in full.
  std::string removed_from(const std::string& message) const {
    return boost::algorithm::erase_all_copy(message, prefix_);
  }

 private:
  std::string prefix_;
};

}  // namespace swell

// Loads a transport's module, and with it a library that `swell` does not link.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "transport/posted/endpoint.hpp"

namespace swell {

struct ModuleRecipe {
  std::string name;     // The file is swell-NAME.so.
  std::string package;  // The Debian package that holds the library.
  std::string build_package;
  // Environment variables to set before loading, unless the user has set them.
  std::vector<std::pair<std::string, std::string>> environment;
  bool warms_up = true;
};

// Looks for a module beside the program, in ../lib/swell from there, and in the configured folder.
// Returns the first of those paths if none exists.
std::filesystem::path module_file(const std::string& name);
void set_module_folder(std::filesystem::path folder);

// It changes the environment, so call it before starting any thread. A module is never unloaded.
// Throws Unavailable.
const Module& load_module(const ModuleRecipe& recipe);

}  // namespace swell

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
  std::string package;  // Debian's, with the library.
  std::string build_package;
  // Set before loading, unless the user has set them.
  std::vector<std::pair<std::string, std::string>> environment;
};

// Where a module is: beside the program, in ../lib/swell from there, or in the folder that was set.
// If it is in none, the first.
std::filesystem::path module_file(const std::string& name);
void set_module_folder(std::filesystem::path folder);

// It changes the environment, so call it before starting any thread. A module is never unloaded.
// Throws Unavailable.
const Module& load_module(const ModuleRecipe& recipe);

}  // namespace swell

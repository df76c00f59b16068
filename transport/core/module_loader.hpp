// Loads a module, and with it a library that `swell` does not link.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

namespace swell {

struct ModuleRecipe {
  std::string name;     // The file is swell-NAME.so.
  std::string package;  // The Debian package that holds the library.
  std::string build_package;
  // Environment variables to set before loading, unless the user has set them.
  std::vector<std::pair<std::string, std::string>> environment = {};
  bool binds_deeply = false;  // Its libraries' own symbols win over those of the program's.
};

// Looks for a module beside the program, in ../lib/swell from there, and in the configured folder.
// Returns the first of those paths if none exists.
std::filesystem::path module_file(const std::string& name);
void set_module_folder(std::filesystem::path folder);

// Gives the one symbol that a module exports, `swell_module`, which starts with Swell's version as
// a C string. A recipe with an environment must be loaded before any thread starts. A module is
// never unloaded. Throws Unavailable.
const void* load_module_symbol(const ModuleRecipe& recipe);

template <class Exports>
const Exports& load_module(const ModuleRecipe& recipe) {
  return *static_cast<const Exports*>(load_module_symbol(recipe));
}

}  // namespace swell

#include "transport/core/module_loader.hpp"

#include <dlfcn.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include <fmt/format.h>

#include "transport/core/transport.hpp"

namespace swell {
namespace {

// libfabric, UCX and their dependencies install signal handlers as they load. Recipes ask them not
// to; this restores the handlers in case one does anyway.
class KeepSignalHandlers {
 public:
  KeepSignalHandlers() {
    for (size_t i = 1; i < saved_.size(); ++i) sigaction(static_cast<int>(i), nullptr, &saved_[i]);
  }
  ~KeepSignalHandlers() {
    for (size_t i = 1; i < saved_.size(); ++i) sigaction(static_cast<int>(i), &saved_[i], nullptr);
  }

 private:
  std::array<struct sigaction, 32> saved_{};
};

std::filesystem::path& module_folder() {
  static std::filesystem::path folder;
  return folder;
}

}  // namespace

std::filesystem::path module_file(const std::string& name) {
  const auto own = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::string file = "swell-" + name + ".so";
  for (const auto& folder : {own, own.parent_path() / "lib/swell", module_folder()}) {
    if (std::error_code ignored; !folder.empty() && exists(folder / file, ignored))
      return folder / file;
  }
  return own / file;
}

void set_module_folder(std::filesystem::path folder) { module_folder() = std::move(folder); }

const void* load_module_symbol(const ModuleRecipe& recipe) {
  const std::filesystem::path file = module_file(recipe.name);
  if (!std::filesystem::exists(file)) {
    throw Unavailable(fmt::format(
        "{} is missing; copy it there or into ../lib/swell; it is built only where {} is installed",
        file.string(), recipe.build_package));
  }
  for (const auto& [name, value] : recipe.environment) setenv(name.c_str(), value.c_str(), 0);

  const KeepSignalHandlers handlers;
  void* handle =
      dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL | (recipe.binds_deeply ? RTLD_DEEPBIND : 0));
  if (!handle) {
    // The message opens with the file at fault.
    const std::string reason = dlerror();
    throw Unavailable(fmt::format("cannot load {}: {}; {}", recipe.name, reason,
                                  reason.starts_with(file.string())
                                      ? "replace it"
                                      : "install the package " + recipe.package));
  }
  const auto* version = static_cast<const char* const*>(dlsym(handle, "swell_module"));
  if (!version || *version != std::string_view(SWELL_VERSION)) {
    throw Unavailable(file.string() + " is from another version of swell; replace it");
  }
  return static_cast<const void*>(version);
}

}  // namespace swell

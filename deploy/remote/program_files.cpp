#include "deploy/remote/program_files.hpp"

#include <link.h>

#include <algorithm>

#include "client/s3/s3_client.hpp"
#include "format/parquet/arrow_library.hpp"
#include "transport/core/module_loader.hpp"
#include "transport/core/sha256.hpp"

namespace swell {

ProgramFiles ProgramFiles::of_this_program(const LogicalPlan& plan) {
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe");
  ProgramFiles program_files{{{program, sha256_of_file(program)}}};
  std::set<std::string> names{plan.runtime.transport.name};
  if (plan.runtime.checkpoint && is_s3(plan.runtime.checkpoint->path))
    names.insert(http_module_name);
  for (const PlanNode& node : plan.nodes) {
    if (node.source()) names.insert(node.source()->modules.begin(), node.source()->modules.end());
    if (node.sink()) names.insert(node.sink()->modules.begin(), node.sink()->modules.end());
  }
  for (const std::string& name : names) {
    const std::filesystem::path module = module_file(name);
    if (exists(module)) program_files.files.push_back({module, sha256_of_file(module)});
    if (name != arrow_module_name) continue;
    for (const auto& beside : std::filesystem::directory_iterator(module.parent_path())) {
      const std::string file = beside.path().filename();
      if (file.starts_with("libarrow.so") || file.starts_with("libparquet.so"))
        program_files.files.push_back({beside, sha256_of_file(beside)});
    }
  }
  return program_files;
}

std::vector<std::filesystem::path> ProgramFiles::libraries() {
  std::vector<std::filesystem::path> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t, void* found) {
        static_cast<decltype(paths)*>(found)->emplace_back(object->dlpi_name);
        return 0;
      },
      &paths);
  std::erase_if(paths, [](const std::filesystem::path& path) {
    constexpr std::array of_the_host{"ld-",      "ld64",          "libc.so", "libm.so",
                                     "libdl.so", "libpthread.so", "librt.so"};
    return !path.is_absolute() || std::ranges::any_of(of_the_host, [&](const char* start) {
      return path.filename().string().starts_with(start);
    });
  });
  return paths;
}

}  // namespace swell

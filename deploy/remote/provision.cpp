#include "deploy/remote/provision.hpp"

#include <sys/stat.h>
#include <sys/utsname.h>

#include <set>

#include <fmt/format.h>

#include "deploy/remote/host_scripts.hpp"
#include "deploy/remote/program_files.hpp"
#include "query/parts/file_uses.hpp"
#include "transport/core/log.hpp"
#include "transport/core/sha256.hpp"

namespace swell {
namespace {

namespace fs = std::filesystem;

// The script prints the host's system, cache folder and working folder, and then an answer for each
// pair of arguments. A copied file has a stamp beside it, which is written last and says what the
// file is a copy of.
constexpr const char* inspect_script =
    R"sh(cache="${XDG_CACHE_HOME:-$HOME/.cache}/swell"; say "$(uname -sm)"; say "$cache"; say "$PWD"; )sh"
    R"sh(while [ $# -gt 0 ]; do case $1 in )sh"
    R"sh(sum) say "$(sha256sum < "$2" | cut -c1-64)";; )sh"
    R"sh(age) say "$(stat -L -c "%s %Y" "$2")";; )sh"
    R"sh(copy) say "$([ -f "$cache/$2" ] && cat "$cache/$2.stamp")";; )sh"
    R"sh(esac 2>/dev/null; shift 2; done)sh";

// Copies a file of $3 bytes to path $1, with stamp $2.
constexpr const char* copy_script =
    R"sh(umask 077; part="$1.$$.partial"; mkdir -p "${1%/*}" && cat > "$part" && )sh"
    R"sh({ [ "$(wc -c < "$part")" -eq "$3" ] || { echo "it changed or was cut short" >&2; false; }; } && )sh"
    R"sh(chmod u+x "$part" && rm -f "$1.stamp" && mv -f "$part" "$1" && echo "$2" > "$1.stamp" || { rm -f "$part"; exit 1; })sh";

utsname this_system() {
  utsname system{};
  uname(&system);
  return system;
}

// What a regular file here is known by, or nothing.
struct Age {
  explicit Age(const fs::path& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
    rough = fmt::format("{} {}", status.st_size, status.st_mtim.tv_sec);
    exact = fmt::format("{} {}", rough, status.st_mtim.tv_nsec);
  }

  std::string rough;
  std::string exact;
};

// Each step adds the scripts that a host needs next.
class HostPreparation {
 public:
  HostPreparation(std::string host, const ProgramFiles& program_files, std::vector<FileUse> uses)
      : host_(std::move(host)), program_files_(program_files), uses_(std::move(uses)) {}

  HostScript inspection() {
    for (const ProgramFiles::File& file : program_files_.files) {
      questions_.emplace_back("sum", file.path);
      questions_.emplace_back("copy", place_of(file));
    }
    for (const FileUse& use : uses_) {
      questions_.emplace_back("age", use.here);
      questions_.emplace_back("age", use.here.parent_path());
      questions_.emplace_back("copy", place_of(use));
    }
    HostScript script{host_, "run a command", inspect_script};
    for (const auto& [kind, path] : questions_)
      script.arguments.insert(script.arguments.end(), {kind, path});
    return script;
  }

  void plan_copies(const HostScript& inspection, Json& query,
                   std::map<std::string, fs::path>& tables, std::vector<HostScript>& copies) {
    inspection.check();
    answers_ = inspection.answers;
    if (answers_.size() != 3 + questions_.size())
      throw std::runtime_error("the shell on " + host_ + " did not run what it was given");
    const std::string system = fmt::format("{} {}", this_system().sysname, this_system().machine);
    if (answers_[0] != system)
      throw UsageError(
          fmt::format("{} is {}, and this swell is for {}", host_, answers_[0], system));

    const bool at_hand = std::ranges::all_of(program_files_.files, [this](const auto& file) {
      return answer("sum", file.path) == file.sha256;
    });
    program = {libraries(), at_hand ? program_files_.files[0].path
                                    : cache() / place_of(program_files_.files[0])};
    for (const ProgramFiles::File& file : program_files_.files) {
      if (!at_hand) copy_unless_there(file.path, place_of(file), file.sha256, copies);
    }
    for (const FileUse& use : uses_) {
      const fs::path path = path_for(use, copies);
      // Every node is given the same query.
      if (use.is_table && tables.emplace(use.part, path).first->second != path) {
        throw UsageError(
            fmt::format("the table of '{}' would be at {} on one host and at {} on {}; put it at "
                        "one absolute path on all",
                        use.part, tables[use.part].string(), path.string(), host_));
      }
      use.move_to(path, query);
    }
  }

  HostScript trial() const {
    return {host_, "run swell", run_script + std::string(" --version"), program};
  }

  void plan_libraries(std::vector<HostScript>& copies) const {
    for (const fs::path& library : ProgramFiles::libraries())
      copies.push_back(copying(library, libraries() / library.filename(), ""));
  }

  std::vector<std::string> program;

 private:
  fs::path cache() const { return answers_[1]; }
  fs::path libraries() const {
    return cache() / place_of(program_files_.files[0]).parent_path() / "lib";
  }

  const std::string& answer(const std::string& kind, const fs::path& path) const {
    const auto asked = std::ranges::find(questions_, std::pair(kind, path.string()));
    return answers_[3 + static_cast<size_t>(asked - questions_.begin())];
  }

  // Within the cache.
  fs::path place_of(const ProgramFiles::File& file) const {
    const bool is_program = &file == program_files_.files.data();
    return fs::path(program_files_.files[0].sha256.substr(0, 16)) /
           (is_program ? "swell" : file.path.filename());
  }
  static fs::path place_of(const FileUse& use) {
    return fs::path("inputs") /
           sha256_text(this_system().nodename + use.here.string()).substr(0, 16) /
           use.here.filename();
  }

  HostScript copying(const fs::path& from, const fs::path& to, const std::string& stamp) const {
    return {host_,
            "store " + from.filename().string(),
            copy_script,
            {to, stamp, std::to_string(file_size(from))},
            from};
  }

  void copy_unless_there(const fs::path& from, const fs::path& place, const std::string& stamp,
                         std::vector<HostScript>& copies) {
    if (answer("copy", place) == stamp || !copied_.insert(place).second) return;
    log_info("copying {} to {}", from.string(), host_);
    copies.push_back(copying(from, cache() / place, stamp));
  }

  fs::path path_for(const FileUse& use, std::vector<HostScript>& copies) {
    const bool relative = use.written.is_relative();
    const std::string& there = answer("age", use.here);
    if (const Age age(use.here); !use.is_sink && !use.followed && !age.rough.empty()) {
      if (there == age.rough) return use.here;
      if (!relative && !there.empty()) {
        log_warning(
            "source '{}' reads the {} that is on {}, whose size or time differs from this "
            "machine's",
            use.part, use.here.string(), host_);
        return use.here;
      }
      copy_unless_there(use.here, place_of(use), age.exact, copies);
      return cache() / place_of(use);
    }
    const bool has_folder = !answer("age", use.here.parent_path()).empty();
    fs::path path = relative && !has_folder ? answers_[2] / use.written : use.here;
    if (use.is_sink && relative && !has_folder && use.written.has_parent_path())
      copies.push_back({host_,
                        "make " + path.parent_path().string(),
                        R"(mkdir -p -- "$1")",
                        {path.parent_path()}});
    if (use.is_sink) log_info("sink '{}' writes {} on {}", use.part, path.string(), host_);
    return path;
  }

  std::string host_;
  const ProgramFiles& program_files_;
  std::vector<FileUse> uses_;
  std::vector<std::pair<std::string, std::string>> questions_;
  std::vector<std::string> answers_;
  std::set<fs::path> copied_;
};

void run_and_check(const Access& access, std::vector<HostScript> scripts) {
  run_on_hosts(access, scripts);
  std::ranges::for_each(scripts, &HostScript::check);
}

}  // namespace

Provisioned provision(const Access& access, const Document& query, const LogicalPlan& plan) {
  const ProgramFiles program_files = ProgramFiles::of_this_program(plan);
  const std::set<std::string> names(access.hosts.begin(), access.hosts.end());
  std::vector<HostPreparation> hosts;
  std::vector<HostScript> scripts;
  for (const std::string& name : names) {
    std::vector<FileUse> uses = file_uses(plan);
    std::erase_if(uses, [&](const FileUse& use) { return access.hosts[use.node] != name; });
    scripts.push_back(hosts.emplace_back(name, program_files, std::move(uses)).inspection());
  }
  run_on_hosts(access, scripts);

  Provisioned result{query.root(), {}};
  move_checkpoints(plan, result.query);
  std::map<std::string, fs::path> tables;
  std::vector<HostScript> copies;
  for (size_t i = 0; i < hosts.size(); ++i) {
    hosts[i].plan_copies(scripts[i], result.query, tables, copies);
    scripts[i] = hosts[i].trial();
  }
  run_and_check(access, std::exchange(copies, {}));

  run_on_hosts(access, scripts);
  std::vector<HostScript> retrials;
  for (size_t i = 0; i < hosts.size(); ++i) {
    if (scripts[i].status != 0) {
      log_info("copying libraries to {}, which says: {}", scripts[i].host, scripts[i].errors);
      hosts[i].plan_libraries(copies);
      retrials.push_back(hosts[i].trial());
    }
    result.programs[scripts[i].host] = hosts[i].program;
  }
  run_and_check(access, copies);
  run_and_check(access, retrials);
  return result;
}

}  // namespace swell

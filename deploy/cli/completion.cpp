#include "deploy/cli/completion.hpp"

#include <CLI/CLI.hpp>

namespace swell {
namespace {

// CLI11 gives them only in the option's help, as "{ssh,slurm}".
std::vector<std::string> choices_of(const CLI::Option& option) {
  const std::string help = option.get_type_name();
  const size_t open = help.find('{');
  if (open == std::string::npos) return {};
  return CLI::detail::split(help.substr(open + 1, help.find('}') - open - 1), ',');
}

std::vector<std::string> offers(const CLI::App& program, std::span<const std::string> words) {
  std::vector<std::string> names;
  const CLI::App* command = &program;
  for (const CLI::App* each : program.get_subcommands(nullptr)) {
    if (each->get_group().empty()) continue;
    if (words.size() == 1) names.push_back(each->get_name());
    if (words.size() > 1 && words[0] == each->get_name()) command = each;
  }
  for (const CLI::Option* option : command->get_options()) {
    if (!option->nonpositional()) continue;
    if (words.size() > 1 && words[words.size() - 2] == option->get_name() &&
        option->get_items_expected_min() > 0)
      return choices_of(*option);
    if (words.back().starts_with('-')) names.push_back(option->get_name());
  }
  return names;
}

}  // namespace

std::string complete(const CLI::App& program, std::span<const std::string> words) {
  std::string lines;
  if (words.empty()) return lines;
  for (const std::string& offer : offers(program, words)) {
    if (offer.starts_with(words.back())) lines += offer + "\n";
  }
  return lines;
}

}  // namespace swell

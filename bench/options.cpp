#include "bench/options.hpp"

#include <set>
#include <type_traits>

#include <CLI/CLI.hpp>

namespace swell::bench {

struct Options::Parser : CLI::App {
  explicit Parser(const std::string& description) : App(description) {}
};

Options::Options(const std::string& description) : parser_(std::make_unique<Parser>(description)) {}

Options::~Options() = default;

template <class T>
void Options::number(const std::string& name, T& value, const std::string& help, double least,
                     double most) {
  parser_->add_option(name, value, help)->check(CLI::Range(least, most));
}

template <class T>
void Options::choice(const std::string& name, T& value, const std::string& help,
                     const std::vector<std::string>& choices) {
  parser_->add_option(name, value, help)
      ->check(CLI::IsMember(choices))
      ->required(std::is_same_v<T, std::string>);
}

void Options::flag(const std::string& name, bool& value, const std::string& help) {
  parser_->add_flag(name, value, help);
}

std::optional<int> Options::parse(int argc, char** argv) try {
  parser_->parse(argc, argv);
  return std::nullopt;
} catch (const CLI::ParseError& error) {
  return parser_->exit(error);
}

using Text = const std::string&;
template void Options::number(Text, size_t&, Text, double, double);
template void Options::number(Text, double&, Text, double, double);
template void Options::number(Text, std::optional<size_t>&, Text, double, double);
template void Options::number(Text, std::optional<double>&, Text, double, double);
template void Options::number(Text, std::vector<size_t>&, Text, double, double);
template void Options::choice(Text, std::string&, Text, const std::vector<std::string>&);
template void Options::choice(Text, std::set<std::string>&, Text, const std::vector<std::string>&);

}  // namespace swell::bench

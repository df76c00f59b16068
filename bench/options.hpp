// The command line of a benchmark. It keeps CLI11, which takes longer to compile than any of the
// benchmarks, in one file.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace swell::bench {

// A name without dashes is a positional argument. Each value must outlive parse().
class Options {
 public:
  explicit Options(const std::string& description);
  ~Options();

  // T is size_t or double, an optional one, or a vector of size_t.
  template <class T>
  void number(const std::string& name, T& value, const std::string& help, double least,
              double most);
  // T is a string, which is then required, or a set of them.
  template <class T>
  void choice(const std::string& name, T& value, const std::string& help,
              const std::vector<std::string>& choices);
  void flag(const std::string& name, bool& value, const std::string& help);

  // Gives an exit status if it has printed the help or an error, and the program should end.
  std::optional<int> parse(int argc, char** argv);

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace swell::bench

// What a shell may offer for the word that is being typed. The scripts in completion/ ask for it.
#pragma once

#include <span>
#include <string>

namespace CLI {
class App;
}

namespace swell {

// The last of `words` is the unfinished one. Gives a line for each offer, and none where a file's
// name should come.
std::string complete(const CLI::App& program, std::span<const std::string> words);

}  // namespace swell

// The kernel's files about the machine's counters and clocks.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>

namespace swell {

// /sys, unless SWELL_SYSFS names another folder.
inline std::filesystem::path sysfs_root() {
  const char* named = std::getenv("SWELL_SYSFS");
  return named && *named ? named : "/sys";
}

template <class T>
std::optional<T> read_word(const std::filesystem::path& file) {
  T word{};
  return std::ifstream(file) >> word ? std::optional(word) : std::nullopt;
}

}  // namespace swell

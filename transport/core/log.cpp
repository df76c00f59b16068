#include "transport/core/log.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "transport/core/secrets.hpp"

namespace swell {
namespace {

// By LogLevel.
constexpr std::array spdlog_levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                   spdlog::level::err, spdlog::level::off};

std::atomic<uint64_t> logged{0};

auto spdlog_level(LogLevel level) { return spdlog_levels.at(static_cast<size_t>(level)); }

}  // namespace

void start_log(const std::string& prefix) {
  if (!spdlog::get("swell")) spdlog::set_default_logger(spdlog::stderr_logger_mt("swell"));
  spdlog::set_pattern(prefix + "swell: %l: %v");
}

LogLevel log_level() {
  return LogLevel(std::ranges::lower_bound(spdlog_levels, spdlog::get_level()) -
                  spdlog_levels.begin());
}

void set_log_level(LogLevel level) { spdlog::set_level(spdlog_level(level)); }

void log_line(LogLevel level, std::string_view line) {
  const std::string shown = concealed(std::string(line));
  spdlog::default_logger_raw()->log(spdlog_level(level), spdlog::string_view_t(shown));
  ++logged;
}

uint64_t lines_logged() { return logged.load(); }

}  // namespace swell

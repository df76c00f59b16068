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
std::atomic<LogHandler> log_handler{nullptr};

auto spdlog_level(LogLevel level) { return spdlog_levels.at(static_cast<size_t>(level)); }

// Each module has a copy of this file, and finds the program's logger by its name. spdlog's default
// logger is left to a program that embeds Swell.
spdlog::logger& logger() {
  static const auto* const own = [] {
    auto found = spdlog::get("swell");
    if (!found) (found = spdlog::stderr_logger_mt("swell"))->set_pattern("swell: %l: %v");
    return new std::shared_ptr(found);  // Threads may log while the process exits.
  }();
  return **own;
}

}  // namespace

void set_log_prefix(const std::string& prefix) { logger().set_pattern(prefix + "swell: %l: %v"); }

void set_log_handler(LogHandler handler) { log_handler.store(handler); }

LogLevel log_level() {
  return LogLevel(std::ranges::lower_bound(spdlog_levels, logger().level()) -
                  spdlog_levels.begin());
}

void set_log_level(LogLevel level) { logger().set_level(spdlog_level(level)); }

void log_line(LogLevel level, std::string_view line) {
  const std::string shown = concealed(std::string(line));
  const LogHandler handler = log_handler.load();
  handler ? handler(level, shown) : logger().log(spdlog_level(level), spdlog::string_view_t(shown));
  ++logged;
}

uint64_t lines_logged() { return logged.load(); }

}  // namespace swell

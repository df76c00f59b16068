// Sources that read CSV or JSON Lines. docs/formats.md gives the rules.
#pragma once

#include <filesystem>
#include <memory>

#include "engine/graph/source.hpp"
#include "operators/input/text_options.hpp"
#include "transport/net/address.hpp"

namespace swell {

std::unique_ptr<Source> make_file_source(const std::filesystem::path& path, TextOptions options);
std::unique_ptr<Source> make_following_source(const std::filesystem::path& path,
                                              TextOptions options);
std::unique_ptr<Source> make_socket_source(const Address& address, TextOptions options);
std::unique_ptr<Source> make_stdin_source(TextOptions options);

}  // namespace swell

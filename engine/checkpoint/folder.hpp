// A checkpoint folder of a file system.
#pragma once

#include <filesystem>

#include "engine/checkpoint/storage.hpp"
#include "transport/core/descriptor.hpp"

namespace swell {

class Folder final : public FileSystemStorage {
 public:
  // Touches nothing yet.
  explicit Folder(std::filesystem::path path) : path_(std::move(path)) {}

  // Makes the folder too.
  void claim(bool is_first_node) override;

  const std::filesystem::path& path() const override { return path_; }
  std::vector<std::string> list() const override;
  size_t read(const std::string& name, uint64_t offset, std::span<std::byte> room) const override;
  std::unique_ptr<File> create(const std::string& name) override;
  void rename(const std::string& from, const std::string& to) override;
  void remove(const std::string& name) override;
  void sync() override;

 private:
  Descriptor lock(const char* name, int how) const;

  std::filesystem::path path_;
  Descriptor lock_;
};

}  // namespace swell

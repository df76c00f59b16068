// Where checkpoints are kept: files that are written once, in one folder. Any thread may call.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "transport/core/bytes.hpp"

namespace swell {

// Every call throws std::system_error if it fails. A crash may undo whatever has not been synced.
class Storage {
 public:
  class File {
   public:
    virtual ~File() = default;
    virtual void append(Bytes bytes) = 0;
    virtual void sync() = 0;
  };

  virtual ~Storage() = default;

  virtual const std::filesystem::path& path() const = 0;
  virtual std::vector<std::string> list() const = 0;
  // Fills `room`, unless the file ends first. Gives how many bytes it has read.
  virtual size_t read(const std::string& name, uint64_t offset,
                      std::span<std::byte> room) const = 0;

  // Empties a file that is there.
  virtual std::unique_ptr<File> create(const std::string& name) = 0;
  virtual void rename(const std::string& from, const std::string& to) = 0;
  // Does nothing if the file is not there.
  virtual void remove(const std::string& name) = 0;
  // Of the folder's names.
  virtual void sync() = 0;
};

}  // namespace swell

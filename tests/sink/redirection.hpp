// Pipes, and a way to put one in the place of standard input or output.
#pragma once

#include <fcntl.h>

#include <array>
#include <cstdio>
#include <string>
#include <string_view>

#include "transport/core/descriptor.hpp"
#include "transport/core/invariant.hpp"

namespace swell {

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    ensure(::pipe(ends.data()) == 0, "a test can make a pipe");
    reader = Descriptor(ends[0]);
    writer = Descriptor(ends[1]);
  }

  void write(std::string_view text) const {
    ensure(::write(writer.get(), text.data(), text.size()) == std::ssize(text), "a pipe is open");
  }

  std::string read_to_end() const {
    std::string text;
    std::array<char, 4096> piece{};
    for (ssize_t count = 0; (count = ::read(reader.get(), piece.data(), piece.size())) > 0;) {
      text.append(piece.data(), static_cast<size_t>(count));
    }
    return text;
  }

  Descriptor reader;
  Descriptor writer;
};

class Redirection {
 public:
  Redirection(int standard, const Descriptor& to) : standard_(standard), saved_(::dup(standard)) {
    std::fflush(stdout);  // Otherwise the report of the tests would be redirected too.
    ::dup2(to.get(), standard);
  }
  ~Redirection() { ::dup2(saved_.get(), standard_); }

 private:
  int standard_;
  Descriptor saved_;
};

}  // namespace swell

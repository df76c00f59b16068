// Stands in for libFuzzer in the ordinary tests. It plays a fuzzer each file of a folder, whole
// and cut short at every byte.
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <vector>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("give one folder of inputs");
  size_t inputs = 0;
  for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
    std::fprintf(stderr, "%s\n", entry.path().c_str());
    std::ifstream file(entry.path(), std::ios::binary);
    const std::vector<uint8_t> whole(std::istreambuf_iterator<char>(file), {});
    for (auto end = whole.end(); end != whole.begin(); --end, ++inputs) {
      // A copy of its own size, so that AddressSanitizer sees a read past its end.
      const std::vector<uint8_t> input(whole.begin(), end);
      LLVMFuzzerTestOneInput(input.data(), input.size());
    }
  }
  if (inputs == 0) throw std::invalid_argument("the folder holds no input");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

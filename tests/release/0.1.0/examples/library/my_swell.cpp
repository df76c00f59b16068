// A `swell` program with one more operator, which gives a row for each word of a column.

#include <iostream>
#include <sstream>

#include <swell/program.hpp>

class Words : public swell::RowOperator {
 public:
  explicit Words(swell::Setup& setup)
      : text_(setup.reads<std::string_view>(setup.text("column"))),
        word_(setup.writes<std::string_view>("word")) {}

  void on_row(const swell::Row& row, swell::Emitter& output) override {
    std::istringstream text(std::string(row[text_].value_or("")));
    for (std::string word; text >> word;) {
      output.set(word_, word);
      output.emit();
    }
  }

 private:
  swell::InputColumn<std::string_view> text_;
  swell::OutputColumn<std::string_view> word_;
};

int main(int argc, char** argv) try {
  swell::Program program;
  program.add_operator<Words>("words", {"column"}, swell::State::none);
  return program.run(argc, argv);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

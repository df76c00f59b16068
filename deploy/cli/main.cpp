#include "deploy/cli/program.hpp"

int main(int argc, char** argv) { return swell::run_program(argc, argv); }

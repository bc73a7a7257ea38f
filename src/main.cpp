#include "cli/parser.hpp"

int main(int argc, char** argv) { return seatbelt::run_command_line(argc, argv); }

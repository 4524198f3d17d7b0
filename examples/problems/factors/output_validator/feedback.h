// The two ways for a validator to end.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>

[[noreturn]] inline void accept() {
    std::exit(42);
}

[[noreturn]] inline void reject(const std::string &feedback_folder, const char *message) {
    std::FILE *file = std::fopen((feedback_folder + "judgemessage.txt").c_str(), "w");
    std::fputs(message, file);
    std::fclose(file);
    std::exit(43);
}

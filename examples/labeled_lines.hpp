// A reader of label<TAB>text lines for the small examples. The program in cli/ reads other formats.
#pragma once

#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

struct LabeledLines {
  explicit LabeledLines(const std::string& path) {
    std::ifstream file(path);
    if (!file) throw std::runtime_error("cannot open " + path);
    int line_number = 0;
    for (std::string line; ++line_number, std::getline(file, line);) {
      if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);  // A byte order mark.
      if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
      const std::size_t tab_index = line.find('\t');
      if (tab_index == std::string::npos)
        throw std::runtime_error(path + ", line " + std::to_string(line_number) +
                                 ": expected a tab after the label");
      labels.push_back(line.substr(0, tab_index));
      documents.push_back(line.substr(tab_index + 1));
    }
  }

  std::vector<std::string> labels;
  std::vector<std::string> documents;
};

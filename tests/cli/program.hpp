// Runs the halfspace program in a temporary directory, through a POSIX shell.
#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/temporary_directory.hpp"

struct ProcessResult {
  int status;
  std::string out;
  std::string err;
};

class Program : public TemporaryDirectory {
 public:
  /// In the script, `halfspace` is the program.
  [[nodiscard]] ProcessResult run_shell(const std::string& script, const std::string& input = "") const {
    write("in", input);
    const std::string line = "cd '" + root().string() +
                             "' && PATH='" HALFSPACE_PROGRAM_DIRECTORY "':$PATH && (" + script +
                             ") <in >out 2>err";
    const int status = std::system(line.c_str());  // NOLINT(cert-env33-c,bugprone-command-processor)
    return {WEXITSTATUS(status), read("out"), read("err")};
  }

  /// Standard output of a run that must succeed.
  // NOLINTNEXTLINE(*-nodiscard)
  std::string run_program(const std::string& arguments, const std::string& input = "") const {
    const ProcessResult result = run_shell("halfspace " + arguments, input);
    CAPTURE(arguments, result.err);
    REQUIRE(result.status == 0);
    return result.out;
  }

  [[nodiscard]] nlohmann::json run_json(const std::string& arguments, const std::string& input = "") const {
    return nlohmann::json::parse(run_program(arguments + " --json", input));
  }

  /// The message of a run that must fail with this status.
  [[nodiscard]] std::string get_error(const std::string& arguments, int status = 1) const {
    const ProcessResult result = run_shell("halfspace " + arguments);
    CAPTURE(arguments, result.err);
    CHECK(result.status == status);
    return result.err;
  }

  /// The classes and weights of a model trained on this content.
  [[nodiscard]] std::string train_and_serialize(const std::string& name, const std::string& content,
                                                const std::string& flags = "") const {
    if (!content.empty()) write(name, content);
    run_program("train '" + name + "' -o model.hs " + flags);
    const auto file = hs::load<hs::ModelFile<double>>(path("model.hs"));
    return serialize_model(file.linear.value());
  }

  /// The record count and the classes of a model trained on this content, such as "6: a b".
  [[nodiscard]] std::string train_and_summarize(const std::string& name, const std::string& content,
                                                const std::string& flags = "") const {
    write(name, content);
    std::string summary = run_json("train " + name + " -o model.hs " + flags)["samples"].dump() + ':';
    const auto file = hs::load<hs::ModelFile<double>>(path("model.hs"));
    for (const std::string& label : file.linear.value().classes()) summary += ' ' + label;
    return summary;
  }

  /// The message with which training on this content is rejected. The previous model must be unchanged.
  [[nodiscard]] std::string get_training_error(const std::string& name, const std::string& content,
                                               const std::string& flags = "") const {
    write(name, content);
    const std::string previous = serialize_model(hs::LinearModel<double, int>::zero({0, 1}, 1));
    write("model.hs", previous);
    std::string message = get_error("train " + name + " -o model.hs " + flags);
    CHECK(read("model.hs") == previous);
    return message;
  }
};

/// Eight short reviews. In `row_template`, L stands for the label, T for the text, Q for the text quoted and
/// N for a number.
inline std::string format_reviews(const std::string& row_template) {
  const Strings texts{"lovely, \"fresh\" café 很好吃", "warm and quick today",   "fine as ever, 5\" pie",
                      "the best noodles in town",      "cold; late soup 太难吃", "a burnt and dry loaf",
                      "never again, so slow",          "the worst rice in town"};
  std::string content;
  for (std::size_t k = 0; k < texts.size(); ++k) {
    std::string quoted_text = "\"";
    for (const char c : texts[k]) quoted_text.append(c == '"' ? 2 : 1, c);
    for (const char c : row_template) {
      content += c == 'L'   ? (k < 4 ? "good" : "poor")
                 : c == 'T' ? texts[k]
                 : c == 'Q' ? quoted_text + '"'
                 : c == 'N' ? std::to_string(k)
                            : std::string(1, c);
    }
  }
  return content;
}

inline std::string replace_all(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t offset = 0; (offset = text.find(from, offset)) != std::string::npos; offset += to.size())
    text.replace(offset, from.size(), to);
  return text;
}

// The output targets of `train -o`, and the escaping of terminal output.
#include "cli/program.hpp"

TEST_CASE_METHOD(Program, "-o replaces only a model or an empty file") {
  const std::string data = format_reviews("L\tT\n");
  write("first.tsv", data);
  write("second.tsv", data);
  CHECK_THAT(get_error("train second.tsv -o first.tsv"),
             contains_text("first.tsv") && contains_text("not overwritten"));
  CHECK_THAT(get_error("train - -o first.tsv <first.tsv"), contains_text("not overwritten"));
  CHECK_THAT(get_error("train - -o /dev/stdin <first.tsv"), contains_text("cannot write"));
  CHECK(read("first.tsv") == data);
  write("empty.hs", "");
  run_program("train first.tsv -o empty.hs");
  run_program("train first.tsv -o empty.hs");
}

TEST_CASE_METHOD(Program, "An unwritable output is reported before the data is read") {
  write("model.hs", "");
  std::filesystem::permissions(path("model.hs"), std::filesystem::perms::owner_read);
  CHECK_THAT(get_error("train absent.tsv -o model.hs"), contains_text("model.hs: the file is read-only"));
  CHECK_THAT(get_error("train absent.tsv -o absent/model.hs"), contains_text("cannot write absent/model.hs"));
}

TEST_CASE_METHOD(Program, "A full disk leaves the previous model") {
  write("data.tsv", format_reviews("L\tT\n"));
  const std::string previous = serialize_model(hs::LinearModel<double, int>::zero({0, 1}, 1));
  write("models/model.hs", previous);
  const ProcessResult result = run_shell("ulimit -f 1; halfspace train data.tsv -o models/model.hs");
  CHECK(result.status == 1);
  CHECK_THAT(result.err, contains_text("cannot write models/model.hs"));
  CHECK(run_shell("ls -A models; cat models/*").out == "model.hs\n" + previous);
}

TEST_CASE_METHOD(Program, "A model on standard output is not mixed with the summary") {
  write("data.tsv", format_reviews("L\tT\n"));
  run_program("train data.tsv -o model.hs");
  for (const std::string output : {"-", "/dev/stdout", "/dev/fd/3 3>&1", "- | cat"}) {
    CAPTURE(output);
    const ProcessResult result = run_shell("halfspace train data.tsv -o " + output);
    CHECK(result.out == read("model.hs"));
    CHECK_THAT(result.err, contains_text("converged"));
  }
}

TEST_CASE_METHOD(Program, "A blocked write is interruptible") {
  write("data.tsv", format_reviews("L\tT\n"));
  // Opening a FIFO without a reader blocks. timeout exits with 124 after SIGTERM, and with 137 after SIGKILL.
  CHECK(run_shell("mkfifo pipe; timeout -k 20 1 halfspace train data.tsv -o pipe").status == 124);
}

TEST_CASE_METHOD(Program, "Control and bidirectional characters are escaped in JSON and in text") {
  const std::string label = "a\xC2\x9B\x7F\xE2\x80\xAEz";  // NOLINT(misc-misleading-bidirectional)
  write("data.tsv", replace_all(format_reviews("L\tT\n"), "good", label));
  run_program("train data.tsv -o model.hs --literal-labels");
  for (const char* command :
       {"predict model.hs data.tsv", "evaluate model.hs data.tsv", "inspect model.hs"}) {
    CHECK_THAT(run_program(command + std::string(" --json")),
               contains_text(R"(a\u009b\u007f\u202ez)") && !contains_text("\x7F"));
    CHECK_THAT(run_program(command), contains_text(R"(a\x9b\x7f\u202ez)") && !contains_text("\x7F"));
  }
  CHECK(run_json("inspect model.hs")["classes"][0] == label);
}

TEST_CASE_METHOD(Program, "A contradictory duplicate under a hard margin saves no model") {
  write("data.tsv", format_reviews("L\tT\n") + "poor\twarm and quick today\n");
  CHECK_THAT(get_error("train data.tsv -o model.hs --hard-margin", 3), contains_text("no hyperplane"));
  CHECK_FALSE(std::filesystem::exists(path("model.hs")));
}

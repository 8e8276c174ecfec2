// Numeric tables and LIBSVM rows in their common dialects.
#include "cli/program.hpp"

namespace {
constexpr const char* points = "1.5,3,1\n4.25,3,1\n5,2.5,1\n1,1,-1\n0.5,0.25,-1\n2,0.5,-1\n";
}

TEST_CASE_METHOD(Program, "A table of numbers gives the same model in every dialect") {
  const std::string expected = train_and_serialize(
      "clean.svm", "1 0:1.5 1:3\n1 0:4.25 1:3\n1 0:5 1:2.5\n-1 0:1 1:1\n-1 0:0.5 1:0.25\n-1 0:2 1:0.5\n");
  const std::string named = std::string("width,height,kind\n") + points;
  for (const std::string& variant :
       {std::string(points), named, "Measurements,,\n\n" + named, "Taken in May, by hand\n" + named,
        "0,1,2\n" + std::string(points), replace_all(named, ",", "\t"), replace_all(named, ",", " , "),
        replace_all(replace_all(named, ",", ";"), ".", ","), replace_all(named, ",1\n", ",+1.0\n")}) {
    CAPTURE(variant);
    CHECK((train_and_serialize("table.csv", variant) == expected));
    CHECK(run_program("predict model.hs table.csv") == "1\n1\n1\n-1\n-1\n-1\n");
  }
}

TEST_CASE_METHOD(Program, "A table's columns are matched by name at prediction") {
  write("train.csv", "id,width,height,kind\n1,9,0,wide\n2,8,1,wide\n3,0,9,tall\n4,1,8,tall\n");
  CHECK_THAT(run_shell("halfspace train train.csv -o model.hs").err,
             contains_text("labels from column 'kind'") && contains_text("'id' ignored"));
  write("test.csv", "HEIGHT,note,Width\n9,x,0\n0,y,9\n");
  CHECK(run_program("predict model.hs test.csv") == "tall\nwide\n");
  write("bare.csv", "0,9\n9,0\n");
  CHECK(run_program("predict model.hs bare.csv") == "tall\nwide\n");
  write("missing-column.csv", "width,depth\n1,2\n");
  CHECK_THAT(get_error("predict model.hs missing-column.csv"), contains_text("needs the column 'height'"));
}

TEST_CASE_METHOD(Program, "Invalid or ambiguous numbers are rejected with their location and cause") {
  const std::string named = std::string("width,height,label\n") + points;
  CHECK_THAT(get_training_error("a.csv", named + "NA,1,1\n"),
             contains_text("line 8") && contains_text("'width'") && contains_text("'NA'"));
  CHECK_THAT(get_training_error("a.csv", named + "1,,1\n"),
             contains_text("line 8") && contains_text("'height' is empty"));
  CHECK_THAT(get_training_error("a.csv", named + "\"1,234\",1,1\n"),
             contains_text("'1,234'") && contains_text("thousands separator"));
  CHECK_THAT(get_training_error("a.csv", named + "1,1,0.5\n"),
             contains_text("line 8") && contains_text("'0.5'"));
  CHECK_THAT(get_training_error("a.csv", "0,1,0\n1,0,1\n1,1,0\n0,0,1\n0,1,1\n"),
             contains_text("--label-column"));
  CHECK_THAT(get_training_error("a.svm", "1 1:1\n-1 2000000000:1\n"),
             contains_text("a.svm, line 2") && contains_text("'2000000000:1'"));
}

TEST_CASE_METHOD(Program, "Standard input takes LIBSVM rows, with or without labels") {
  write("train.txt", "1 0:1 2:1\n-1 1:1\n-1\n");
  run_program("train train.txt -o model.hs -C 10");
  CHECK(run_program("predict model.hs", "1 0:1 2:1\n0:1 2:1\n\n1 9:1\n") == "1\n1\n-1\n-1\n");
  const ProcessResult result = run_shell("halfspace predict model.hs", "0:1 2:1\nsoup\n");
  CHECK((result.status == 1 && result.out == "1\n"));
  CHECK_THAT(result.err, contains_text("standard input, line 2"));
}

TEST_CASE_METHOD(Program, "An id is not a feature, and R's row names shift no column") {
  const std::string expected = train_and_serialize("clean.csv", "a,label\n1.5,0\n2.5,0\n8.5,1\n9.5,1\n");
  const std::string numbered = "sample_id,a,label\n1,1.5,0\n2,2.5,0\n3,8.5,1\n4,9.5,1\n";
  CHECK((train_and_serialize("a.csv", numbered) == expected));
  CHECK((train_and_serialize("a.csv", numbered, "--keep-column 1") != expected));
  CHECK((train_and_serialize(
             "a.tsv", "\"a\"\t\"label\"\n\"1\"\t1.5\t0\n\"2\"\t2.5\t0\n\"3\"\t8.5\t1\n\"4\"\t9.5\t1\n") ==
         expected));
  CHECK_THAT(get_training_error("a.csv", "height,sex,sick\n1.5,m,0\n1.6,f,1\n1.7,m,1\n1.8,f,0\n"),
             contains_text("--label-column"));
  CHECK_THAT(get_training_error("a.csv", "400,450,kind\n1.5,1,x\n2.5,1,x\n8.5,9,z\n9.5,8,z\n"),
             contains_text("--header"));
  CHECK_THAT(get_training_error("a.svm", "1 1:1\n2 2:1\n3 134217727:1\n"), contains_text("--max-index"));
}

TEST_CASE_METHOD(Program, "An ambiguous decimal mark is rejected without --decimal") {
  const std::string points_only = "a;label\n1.200;0\n950;0\n3.400;1\n12.000;1\n";
  const std::string large = train_and_serialize("large.csv", "a,label\n1200,0\n950,0\n3400,1\n12000,1\n");
  const std::string small = train_and_serialize("small.csv", replace_all(points_only, ";", ","));
  CHECK_THAT(get_training_error("a.csv", points_only),
             contains_text("line 2") && contains_text("'1.200'") && contains_text("--decimal"));
  CHECK_THAT(get_training_error("a.csv", replace_all(points_only, ".", ",")),
             contains_text("'1,200'") && contains_text("--decimal"));
  CHECK((train_and_serialize("a.csv", points_only, "--decimal comma") == large));
  CHECK((train_and_serialize("a.csv", "a,label\n\u22121,0\n2,1\n") ==
         train_and_serialize("b.csv", "a,label\n-1,0\n2,1\n")));
  CHECK((train_and_serialize("a.csv", points_only, "--decimal point") == small));
  CHECK((train_and_serialize("a.csv", replace_all(points_only, ".", ","), "--decimal point") == large));
  CHECK((train_and_serialize("a.csv", replace_all(points_only, ".", "\u00A0"), "--decimal comma") == large));
  CHECK((train_and_serialize("a.csv", replace_all(points_only, "3.400", "3.4")) == small));
  CHECK_THAT(get_training_error("a.csv", points_only + "1.5;0\n", "--decimal comma"),
             contains_text("line 6") && contains_text("'1.5'"));
  CHECK_THAT(get_training_error("a.csv", points_only + "1,5;0\n"),
             contains_text("line 2") && contains_text("--decimal"));
}

TEST_CASE_METHOD(Program, "A table on standard input needs - as DATA") {
  write("train.csv", points);
  run_program("train train.csv -o model.hs");
  for (const std::string table : {"5,3\n", "5\t3\n", "width;height\n5;3\n"}) {
    CHECK_THAT(run_shell("halfspace predict model.hs", table).err,
               contains_text("line 1") && contains_text("give - as DATA"));
    CHECK(run_program("predict model.hs -", table) == "1\n");
  }
  CHECK_THAT(run_shell("halfspace predict model.hs -", "5,3\n1,1\nNA,NA\n1,1\n2,2\n").err,
             contains_text("line 3"));
  run_program("train - -o model.hs", "a,label\n1.5,0\n2.5,0\n8.5,1\n9.5,1\n");
  CHECK(run_program("predict model.hs -", "9\n1\n") == "1\n0\n");
  CHECK_THAT(run_shell("halfspace predict model.hs", "9\n").err, contains_text("give - as DATA"));
}

TEST_CASE_METHOD(Program, "Tables in the formats of NumPy, R and pandas give the same model") {
  const auto format_rows = [](const std::string& row_template) {
    std::string content;
    for (int k = 0; k < 60; ++k) {
      const std::string numbers =
          std::to_string(k / 30) + ',' + std::to_string(100 + k % 25) + ',' + std::to_string(k) + ".5";
      content += replace_all(replace_all(row_template, "@", numbers), "#", std::to_string(7 * k % 61));
    }
    return content;
  };
  const std::string expected = train_and_serialize("clean.csv", "label,a,b\n" + format_rows("@\n"));
  CHECK((train_and_serialize("a.csv", format_rows("@\n")) == expected));
  CHECK((train_and_serialize("a.txt", replace_all(format_rows("@\n"), ",", " ")) == expected));
  CHECK((train_and_serialize("a.txt", replace_all("\"label\",\"a\",\"b\"\n" + format_rows("\"#\",@\n"), ",",
                                                  " ")) == expected));
  CHECK((train_and_serialize("a.csv", "index,label,a,b\n" + format_rows("#,@\n")) == expected));
}

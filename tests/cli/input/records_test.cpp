// Inputs on which a wrong inference would silently drop or misparse a record.
#include "cli/program.hpp"

namespace {

const std::string reviews = format_reviews("L\tT\n");
const std::string rare_review = "neutral\twe had lunch there on a rainy day\n";

std::string repeat_text(const std::string& text, int count) {
  std::string result;
  for (; count > 0; --count) result += text;
  return result;
}

}  // namespace

TEST_CASE_METHOD(Program, "A class may have the name of a column") {
  CHECK(train_and_summarize("a.tsv", replace_all(reviews, "good", "target")) == "8: poor target");
  CHECK(train_and_summarize("a.tsv", replace_all(reviews, "good", "情感")) == "8: poor 情感");
  CHECK(train_and_summarize("a.csv", "0.1,0.7,target\n0.2,0.6,decoy\n0.3,0.5,target\n0.4,0.4,decoy\n") ==
        "4: decoy target");
  const std::string with_header = "label\ttext\n" + replace_all(reviews, "good", "label");
  CHECK_THAT(get_training_error("a.tsv", with_header), contains_text("--header"));
  CHECK(train_and_summarize("a.tsv", with_header, "--header") == "8: label poor");
}

TEST_CASE_METHOD(Program, "A first row of a rare class is a record") {
  CHECK(train_and_summarize("a.tsv", rare_review + reviews) == "9: good neutral poor");
  CHECK(train_and_summarize("a.tsv", "label\ttext\n" + rare_review + reviews) == "9: good neutral poor");
  CHECK(train_and_summarize("a.tsv", "label\ttext\nneutral\tok\n" + reviews) == "9: good neutral poor");
  CHECK(train_and_summarize("a.csv", "2.5,1.5,rare\n1.5,1,a\n1,2,a\n8,9,b\n9.5,8,b\n") == "5: a b rare");
  CHECK(train_and_summarize("a.tsv", "neutral\tok\n" + repeat_text(reviews, 3000) + rare_review) ==
        "24002: good neutral poor");
  CHECK(train_and_summarize("a.tsv", replace_all(replace_all(reviews, "good", "1"), "poor", "2") +
                                         "other\tthe odd one out\n") == "9: 1 2 other");
}

TEST_CASE_METHOD(Program, "An ambiguous first row is rejected without --header or --no-header") {
  const Strings contents{"neutral\tok\n" + reviews, "verdict\tremark\n" + reviews + rare_review};
  for (const std::string& content : contents) {
    CHECK_THAT(get_training_error("a.tsv", content),
               contains_text("line 1") && contains_text("--header or --no-header"));
    CHECK(run_json("train a.tsv -o model.hs --no-header")["samples"] == std::ranges::count(content, '\n'));
    CHECK(run_json("train a.tsv -o model.hs --header")["samples"] == std::ranges::count(content, '\n') - 1);
  }
  CHECK_THAT(get_training_error("a.tsv", "good soup without a tab\n" + reviews),
             contains_text("line 1: there is no tab"));
}

TEST_CASE_METHOD(Program, "Cell values take precedence over column names") {
  CHECK(train_and_summarize(
            "a.tsv", repeat_text("Li\tChinese\nTran\tVietnamese\nWang\tChinese\nPham\tVietnamese\n", 2)) ==
        "8: Chinese Vietnamese");
  CHECK(train_and_summarize("a.csv", "aroma,body,species\n8.5,8.2,a\n7.1,7.4,r\n8.3,8.4,a\n7.2,7.1,r\n") ==
        "4: a r");
  CHECK(run_json("inspect model.hs")["columns"] == Strings{"aroma", "body"});
  CHECK(train_and_summarize("a.csv", "polarity,size,species\n0.5,8.2,a\n0.1,7.4,r\n0.3,8.4,a\n0.2,7.1,r\n") ==
        "4: a r");
  const std::string class_ids =
      "class_id,height,smoker\n1,1.7,0\n2,1.8,1\n3,1.6,0\n1,1.75,1\n2,1.9,0\n3,1.5,1\n";
  CHECK_THAT(get_training_error("a.csv", class_ids), contains_text("--label-column"));
  CHECK(train_and_summarize("a.csv", class_ids, "--label-column class_id") == "6: 1 2 3");
}

TEST_CASE_METHOD(Program, "Labels with leading zeros are not merged with integers") {
  const std::string codes = "label,x\n" + repeat_text("0101,1\n101,2\n202,3\n", 2);
  CHECK_THAT(get_training_error("a.csv", codes), contains_text("--similar-labels"));
  CHECK(train_and_summarize("a.csv", codes, "--similar-labels keep") == "6: 0101 101 202");
}

TEST_CASE_METHOD(Program, "Every rejected label names --literal-labels, which accepts it") {
  const std::string table = "x,label\n1.5,0\n2.5,0\n8.5,1\n9.5,1\n";
  const std::vector<Strings> cases{{reviews + "?\tsoup\n", "9: ? good poor"},
                                   {reviews + "mean\tof all the rows above\n", "9: good mean poor"},
                                   {reviews + "label\ttext\n", "9: good label poor"},
                                   {reviews + "blank\t\n", "9: blank good poor"},
                                   {reviews + "\tno label\n", "9:  good poor"},
                                   {reviews + "GOOD\tsoup\n", "9: GOOD good poor"},
                                   {table + "5.5,NA\n", "5: 0 1 NA"},
                                   {table + "5.5,0.5\n", "5: 0 0.5 1"},
                                   {"1 1:1\n0.5 1:2\n", "2: 0.5 1"}};
  for (const Strings& entry : cases) {
    CHECK_THAT(get_training_error("a.txt", entry[0]), contains_text("--literal-labels"));
    CHECK(train_and_summarize("a.txt", entry[0], "--literal-labels") == entry[1]);
    CHECK(run_json("evaluate model.hs a.txt")["samples"] == std::stoi(entry[1]));
  }
}

TEST_CASE_METHOD(Program, "Line endings, quotation marks and delimiters in a text lose no row") {
  CHECK(train_and_summarize("a.tsv", reviews + replace_all(format_reviews("L\tT\r"), "good", "fine")) ==
        "16: fine good poor");
  CHECK(train_and_summarize("a.tsv", replace_all(reviews, "and quick", "and\rquick")) == "8: good poor");
  const std::string texts = repeat_text("the soup was good\tgood\nthe soup was cold\tpoor\n", 2000);
  CHECK(train_and_summarize(
            "a.tsv", "\"best meal ever\"\tgood\n" + texts + "\"never again\tpoor\na pizza of 12\"\tgood\n") ==
        "4003: good poor");
  CHECK(train_and_summarize(
            "a.txt", "__label__a,good soup\n__label__b,cold soup, rude staff\n__label__a,warm bread\n") ==
        "3: a b");
  CHECK(train_and_summarize("a.tsv", "win\t3:1\nloss\t0:2\nwin\t2:0\nloss\t1:4\n") == "4: loss win");
}

TEST_CASE_METHOD(Program, "ARFF and Vowpal Wabbit files are rejected by name") {
  CHECK_THAT(
      get_training_error("a.txt", "% note\n@RELATION r\n@attribute x numeric\n@data\n1,A\n5,B\n2,A\n6,B\n"),
      contains_text("ARFF"));
  CHECK_THAT(get_training_error("a.txt", repeat_text("1 | a:0.9 b:0.1\n-1 | a:0.2 b:0.7\n", 2)),
             contains_text("Vowpal"));
  CHECK(train_and_summarize("a.txt", "1 | good soup\n-1 | cold soup\n1 | fine pie\n-1 | late pie\n") ==
        "4: -1 1");
}

TEST_CASE_METHOD(Program, "UTF-16 without a byte order mark is rejected from every source") {
  write("data.tsv", reviews);
  run_program("train data.tsv -o model.hs");
  const std::string latin("s\0o\0u\0p\0\n\0", 10);
  for (const std::string& text : {latin, std::string("\x41\x04\x43\x04\x3F\x04")}) {
    write("classes/a/1.txt", text);
    write("classes/b/1.txt", text);
    CHECK_THAT(get_error("train classes -o other.hs"), contains_text("1.txt") && contains_text("--encoding"));
    CHECK_THAT(get_error("predict model.hs <classes/a/1.txt"),
               contains_text("standard input") && contains_text("--encoding"));
  }
  CHECK(run_program("predict model.hs --encoding utf-16le", latin) == "poor\n");
}

TEST_CASE_METHOD(Program, "Every row is counted") {
  write("a.csv", "Reviews in March\n\nlabel,text\n" + format_reviews("L,Q\n") + ",\nlabel,text\n" +
                     format_reviews("L,Q\n"));
  const nlohmann::json expected{{"records", 16}, {"headers", 2}, {"titles", 1}, {"empty", 2}};
  CHECK(run_json("train a.csv -o model.hs")["rows"] == expected);
  CHECK(run_json("evaluate model.hs a.csv")["rows"] == expected);
  CHECK_THAT(run_shell("halfspace predict model.hs a.csv").err,
             contains_text("16 record(s), 2 header row(s), 1 title row(s), 2 empty row(s)"));
}

TEST_CASE_METHOD(Program, "predict and evaluate drop no record") {
  write("data.tsv", reviews);
  run_program("train data.tsv -o model.hs");
  for (const char* content : {"text\nlovely\n\"\"\ncold soup\n", "text\nlovely\nText\ncold soup\n",
                              "lovely, I said\ncold\nlate, again\n", "good\t\nneutral\tok\npoor\tcold\n"})
    CHECK(std::ranges::count(run_program("predict model.hs -", content), '\n') == 3);
  CHECK(run_json("evaluate model.hs -", "neutral\tok\n" + reviews)["samples"] == 9);
  CHECK(run_json("evaluate model.hs -", rare_review + reviews)["samples"] == 9);
}

TEST_CASE_METHOD(Program, "A row counter that training ignored is ignored in every batch") {
  Strings rows;
  for (int k = 0; k < 40; ++k) rows.push_back(std::format("{},{}.5,{}.25", k + 1, k % 2 * 5 + k % 3, k % 7));
  std::string content;
  for (int k = 0; const std::string& row : rows) content += std::format("{},{}\n", row, k++ % 2);
  CHECK(train_and_summarize("a.csv", content) == "40: 0 1");
  CHECK(run_program("predict model.hs -", rows[39] + '\n') == "1\n");
  CHECK(run_program("predict model.hs -", rows[4] + '\n' + rows[21] + '\n' + rows[0] + '\n') == "0\n1\n0\n");
  CHECK(run_json("inspect model.hs")["schema"]["columns"][0]["role"] == "ignored");
}

TEST_CASE_METHOD(Program, "LIBSVM rows with the other index base need --index-base") {
  for (const int base : {0, 1}) {
    std::string content;
    for (int k = 0; k < 20; ++k)
      content += std::format("{} {}:{} {}:{} {}:3\n", k % 2, base, 1 + 4 * (k % 2), base + 1, 5 - 4 * (k % 2),
                             base + 2);
    write(std::format("base{}.svm", base), content);
  }
  const int base = GENERATE(0, 1);
  const bool is_explicit = GENERATE(false, true);
  run_program(std::format("train base{0}.svm -o model.hs", base) +
              (is_explicit ? std::format(" --index-base {}", base) : ""));
  CHECK(run_json("inspect model.hs")["features"] == (is_explicit ? 3 : 3 + base));
  CHECK(run_json(std::format("evaluate model.hs base{}.svm", base))["accuracy"] == 1);
  for (const char* command : {"evaluate model.hs ", "predict model.hs ", "predict model.hs <"}) {
    const ProcessResult result = run_shell(std::format("halfspace {}base{}.svm", command, 1 - base));
    CHECK((result.status == 1 && result.out.empty()));
    CHECK_THAT(result.err, contains_text(std::format("--index-base {} if so", 1 - base)));
  }
  CHECK(run_json(std::format("evaluate model.hs base{0}.svm --index-base {0}", 1 - base))["accuracy"] == 1);
}

TEST_CASE_METHOD(Program, "A format 1 model matches a table by its column names") {
  std::filesystem::copy_file(HALFSPACE_FIXTURES "/format-1-numbers.hs", path("model.hs"));
  for (const char* content : {"height,width\n3,3\n1,1\n", "3,3\n1,1\n", "label,width,height\n1,3,3\n-1,1,1\n",
                              "0:3 1:3\n0:1 1:1\n"})
    CHECK(run_program("predict model.hs -", content) == "1\n-1\n");
  CHECK(run_json("evaluate model.hs -", "3,3,1\n0.5,0.5,-1\n")["accuracy"] == 1);
}

TEST_CASE_METHOD(Program, "A query without an ignored column keeps its label column") {
  for (const char* pattern : {"L\tT\t\n", "L\tT\t17\n"}) {
    write("a.tsv", format_reviews(pattern));
    run_program("train a.tsv --label-column 1 --text-column 2 -o model.hs");
    CHECK(run_program("predict model.hs -", reviews) == format_reviews("L\n"));
  }
}

TEST_CASE_METHOD(Program, "A numeric query may have another delimiter than the training data") {
  const std::string table = "x,y,label\n1.5,1,a\n1,2,a\n8,9,b\n9.5,8,b\n";
  for (const char* delimiter : {";", "\t"}) {
    write("a.csv", replace_all(table, ",", delimiter));
    run_program("train a.csv -o model.hs");
    CHECK(run_program("predict model.hs -", table) == "a\na\nb\nb\n");
  }
}

TEST_CASE_METHOD(Program, "An ignored column does not substitute for a missing text column") {
  write("a.csv", "id,text,label\n" + format_reviews("N,Q,L\n"));
  run_program("train a.csv -o model.hs");
  write("b.csv", "id,label\n1,good\n2,poor\n");
  const ProcessResult result = run_shell("halfspace evaluate model.hs b.csv");
  CHECK(result.status == 1);
  CHECK_THAT(result.err, contains_text("--text-column"));
}

TEST_CASE_METHOD(Program, "An invalid byte is located with any line ending") {
  for (const char* line_ending : {"\n", "\r\n", "\r"}) {
    const std::string content = replace_all(reviews + "good\tcaf\xE9 au lait\n", "\n", line_ending);
    CHECK_THAT(get_training_error("a.tsv", content), contains_text("line 9"));
  }
}

// Labeled text in its common file formats and dialects.
#include "cli/program.hpp"

TEST_CASE_METHOD(Program, "Text gives the same model in every dialect") {
  const std::string expected = train_and_serialize("clean.tsv", format_reviews("L\tT\n"));
  const std::string csv = format_reviews("L,Q\r\n");
  const std::vector<Strings> variants{
      {"header.tsv", "Label\tText\n" + format_reviews("L\tT\n")},
      {"unknown-header.tsv", "verdict\tremark\n" + format_reviews("L\tT\n"), "--header"},
      {"generic-header.tsv", "intent\tquestion\n" + format_reviews("L\tT\n")},
      {"mixed-endings.tsv", replace_all(format_reviews("L\tT\n"), "\npoor", "\rpoor")},
      {"brackets.csv", "id,[class],[body]\n" + format_reviews("N,L,Q\n"),
       "--label-column '[class]' --text-column '[body]'"},
      {"blank-rows.tsv", format_reviews(" L \tT\r\n\t\r\n")},
      {"old-mac.txt", format_reviews("L\tT\r")},
      {"tabs-in-text.tsv", replace_all(format_reviews("L\tT\n"), "and quick", "and\tquick")},
      {"quoted.tsv", format_reviews("L\tQ\n")},
      {"reversed.tsv", format_reviews("T\tL\n")},
      {"fasttext.txt", format_reviews("__label__L T\n")},
      {"fasttext-last.txt", format_reviews("T __label__L\n\n")},
      {"no-header.csv", csv},
      {"EXCEL.CSV",
       "\xEF\xBB\xBF"
       "label,text\r\n" +
           csv},
      {"semicolons.csv", "sep=;\n标签;内容\n" + format_reviews("L;Q\n")},
      {"bars.txt", format_reviews("L|Q\n")},
      {"label-last.csv", "text,label\n" + format_reviews("Q,L\n")},
      {"title.csv", "Reviews in March,\n,\nlabel,text\n" + csv},
      {"title-with-comma.csv", "Reviews, March\nlabel,text\n" + csv},
      {"title-only.csv", "Reviews in March\n" + csv},
      {"padded-title.csv", "Reviews in March,\n" + csv},
      {"line-breaks.csv", replace_all(csv, " ", "\n")},
      {"pandas.csv", ",verdict,remark\n" + format_reviews("N,L,Q\n")},
      {"padded.csv", "label,text,,\n" + format_reviews("L,Q,,\n")},
      {"joined.csv", "label,text\n" + replace_all(csv, "poor,\"cold", "label,text\npoor,\"cold")},
      {"named.csv", "a,Stars,b\n" + format_reviews("x,L,Q\n"), "--label-column STARS --text-column 3"},
      {"case.tsv", replace_all(format_reviews("L\tT\n"), "good\twarm", "Good\twarm"),
       "--similar-labels merge"},
  };
  for (const Strings& variant : variants) {
    CAPTURE(variant[0]);
    CHECK((train_and_serialize(variant[0], variant[1], variant.size() > 2 ? variant[2] : "") == expected));
    if (variant.size() == 2) CHECK(run_program("predict model.hs " + variant[0]) == format_reviews("L\n"));
  }
}

TEST_CASE_METHOD(Program, "Quotation marks in tab-separated lines are text") {
  write("data.tsv", "a\t\"opens here\nb\tand closes\"\na\t\"all of it\"\nb\tplain\n");
  CHECK_THAT(run_program("train data.tsv -o model.hs --json"), contains_text("\"samples\":4"));
}

TEST_CASE_METHOD(Program, "A directory has a subdirectory for each class") {
  const std::string expected = train_and_serialize("clean.tsv", "a\tone\na\ttwo lines\nb\t三\n");
  write("数据/a/1.txt", "one");
  write("数据/a/deeper/2.txt", "two\r\nlines\n");
  write("数据/b/1.txt", "\xEF\xBB\xBF三");
  write("数据/b/.DS_Store", "\xFF");
  write("数据/README", "not a class");
  CHECK((train_and_serialize("数据", "") == expected));
  std::filesystem::create_directory(path("数据/c"));
  CHECK_THAT(get_error("train 数据 -o model.hs"), contains_text("数据/c: the class has no files"));
}

TEST_CASE_METHOD(Program, "Input that is not UTF-8 requires --encoding") {
  const auto [name, bytes, text] =
      GENERATE(std::tuple<std::string, std::string, std::string>{"gb18030", "\xBA\xDC\xBA\xC3", "很好"},
               std::tuple<std::string, std::string, std::string>{"windows-1252", "caf\xE9\x92s", "café’s"});
  const std::string encoded = "a\tplain\nb\t" + bytes + "\n";
  CHECK((train_and_serialize("other.tsv", encoded, "--encoding " + name) ==
         train_and_serialize("clean.tsv", "a\tplain\nb\t" + text + "\n")));
  CHECK_THAT(get_training_error("other.tsv", encoded),
             contains_text("other.tsv, line 2") && contains_text("--encoding"));
  CHECK_THAT(run_program("train other.tsv -o model.hs --replace-invalid"), contains_text("converged"));
  CHECK_THAT(get_training_error("wide.tsv", std::string("a\0\t\0b\0\n\0", 8)), contains_text("--encoding"));
  CHECK_THAT(get_error("train clean.tsv -o model.hs --encoding nonsense", 2), contains_text("'nonsense'"));
}

TEST_CASE_METHOD(Program, "Invalid or ambiguous text is rejected with its location and cause") {
  const std::string csv = "label,text\n" + format_reviews("L,Q\n");
  const std::string tsv = format_reviews("L\tT\n");
  CHECK_THAT(get_training_error("a.csv", csv + "good,\"never closed\npoor,soup\n"),
             contains_text("a.csv, line 10") && contains_text("quotation mark"));
  CHECK_THAT(get_training_error("a.csv", csv + "good,\"open\npoor,\"soup\"\n"),
             contains_text("line 10") && contains_text("line 11"));
  CHECK_THAT(get_training_error("a.csv", csv + "good,a bare, comma\n"),
             contains_text("line 10") && contains_text("3 fields"));
  CHECK_THAT(get_training_error("a.csv", csv + ",no label\n"), contains_text("line 10: the label is empty"));
  CHECK_THAT(get_training_error("a.csv", csv + "8 rows exported,\n"),
             contains_text("line 10") && contains_text("footer"));
  CHECK_THAT(get_training_error("a.tsv", tsv + "good no tab\n"), contains_text("line 9: there is no tab"));
  CHECK_THAT(get_training_error("a.tsv", tsv + "GOOD\tshouted\n"),
             contains_text("line 9") && contains_text("--similar-labels"));
  CHECK_THAT(get_training_error("a.tsv", tsv + "\x1b[2J\tescape\n"),
             contains_text("\\x1b[2J") && !contains_text("\x1b"));
  CHECK_THAT(get_training_error("a.tsv", "neutral\tquite all right\n" + tsv), contains_text("--no-header"));
  CHECK_THAT(get_training_error("a.csv", "p,q,r\n" + format_reviews("L,Q,Q\n"), "--header"),
             contains_text("--text-column") && contains_text("3 'r'"));
  CHECK_THAT(get_training_error("a.csv", csv, "--label-column stars"),
             contains_text("'stars'") && contains_text("1 'label'"));
  CHECK_THAT(get_training_error("a.txt", "__label__a __label__b both\n__label__b one\n"),
             contains_text("line 1") && contains_text("several labels"));
  CHECK_THAT(get_training_error("a.txt", "just some prose\nand more of it\n"),
             contains_text("no known format"));
  CHECK_THAT(get_training_error("a.tsv", ""), contains_text("a.tsv is empty"));
  CHECK_THAT(get_training_error("a.tsv", "a\tone\na\ttwo\n"), contains_text("two classes"));
  CHECK_THAT(get_training_error("a.tsv", tsv + "third\tclass\n", "--max-classes 2"),
             contains_text("line 9") && contains_text("--max-classes"));
  CHECK_THAT(get_training_error("a.tsv", tsv, "--max-line-bytes 20"),
             contains_text("line 1") && contains_text("max-line-bytes"));
}

TEST_CASE_METHOD(Program, "Every record gets a prediction from its text") {
  write("data.tsv", format_reviews("L\tT\n"));
  run_program("train data.tsv -o model.hs");
  for (const std::string content :
       {"id,text\n1,cold soup\n2,lovely\n", ",text\n0,cold soup\n1,lovely\n", "1,cold soup\n2,lovely\n",
        "\tcold soup\ngood\tlovely\n", "?\tcold soup\n?\tlovely\n", "Text\ncold soup\nlovely\n"}) {
    CAPTURE(content);
    CHECK(run_program("predict model.hs -", content) == "poor\ngood\n");
  }
  CHECK(run_program("predict model.hs -", "cold soup, I said\nlovely pie, I said to her\n") ==
        "poor\ngood\n");
}

TEST_CASE_METHOD(Program, "No second header, footer or missing label becomes a class") {
  const std::string tsv = format_reviews("L\tT\n");
  const std::string expected = train_and_serialize("clean.tsv", tsv);
  for (const std::string preamble :
       {"Category\tRestaurants\nlabel\ttext\n", "label\ttext\n标签\t文本\n", "label\ttext\nLabel\tText\n"}) {
    CHECK((train_and_serialize("a.tsv", preamble + tsv) == expected));
  }
  write("a.tsv", "Rating\tWhat did you think of your visit?\n" + tsv);
  CHECK_THAT(run_shell("halfspace train a.tsv -o model.hs").err,
             contains_text("line 1: the class 'Rating' has only 1 row"));
  CHECK((train_and_serialize("a.tsv", "", "--header") == expected));
  CHECK_THAT(get_training_error("a.tsv", tsv + "Total\t8\n"),
             contains_text("line 9") && contains_text("footer"));
  CHECK_THAT(get_training_error("a.tsv", tsv + "?\tsoup\n"),
             contains_text("line 9") && contains_text("missing label"));
}

TEST_CASE_METHOD(Program, "A header of unknown names is never trained on") {
  const std::string rows = format_reviews("L,Q\n");
  const std::string expected = train_and_serialize("clean.csv", rows);
  const auto concatenate_parts = [&](const std::string& first_preamble, const std::string& second_preamble) {
    return first_preamble + replace_all(rows, "poor,\"cold", second_preamble + "poor,\"cold");
  };
  const std::string header = "verdict,remark\n";
  const std::string title = "Reviews,March\n";
  for (const std::string& variant :
       {concatenate_parts(header, header), concatenate_parts(header, "Verdict,Remark\n"), "0,1\n" + rows,
        concatenate_parts("Reviews,\n" + header, "Reviews,\n" + header),
        "Source,Survey\nBy,Ann\nMonth,March\nlabel,text\n" + rows}) {
    CAPTURE(variant);
    CHECK((train_and_serialize("a.csv", variant, variant.contains(header) ? "--header" : "") == expected));
    CHECK(run_program("predict model.hs a.csv") == format_reviews("L\n"));
  }
  for (const std::string& variant :
       {concatenate_parts(title + header, ""), concatenate_parts(title + header, title + header),
        concatenate_parts("Category,Restaurants\n" + header, "")}) {
    CHECK_THAT(get_training_error("a.csv", variant),
               contains_text("line 1") && contains_text("--skip-lines 1 --header"));
    CHECK((train_and_serialize("a.csv", variant, "--skip-lines 1 --header") == expected));
  }
  const std::string two_months = concatenate_parts(title + "label,text\n", "Reviews,April\nlabel,text\n");
  CHECK_THAT(get_training_error("a.csv", two_months),
             contains_text("line 2") && contains_text("--skip-lines"));
  CHECK_THAT(get_training_error("a.csv", two_months, "--skip-lines 1 --header"),
             contains_text("line 8") && contains_text("may be a title"));
  CHECK_THAT(
      get_training_error("a.csv", concatenate_parts(title + "label,text\n", "More reviews,\nlabel,text\n")),
      contains_text("line 8") && contains_text("may be a title"));
  CHECK(
      (train_and_serialize("a.csv", concatenate_parts(title + "label,text\n", "label,text\n")) == expected));

  CHECK_THAT(get_training_error("a.csv", header + rows + "rare,a class of one row\n"),
             contains_text("line 1") && contains_text("--header"));
  CHECK_THAT(get_training_error("a.csv", concatenate_parts(header, "remark,verdict\n"), "--header"),
             contains_text("line 6") && contains_text("another order"));
  CHECK_THAT(get_training_error("a.csv", rows + "label,text\n" + rows),
             contains_text("line 9") && contains_text("looks like a header"));
}

TEST_CASE_METHOD(Program, "A first row of data is not treated as a header") {
  const std::string rows = format_reviews("L\tT\n");
  CHECK_THAT(run_program("train - -o model.hs --json", replace_all(rows, "good", "comment")),
             contains_text("\"samples\":8"));
  CHECK_THAT(run_program("train - -o model.hs --json", "a\tone\nb\ttwo\nb\tthree\n"),
             contains_text("\"samples\":3"));
  CHECK_THAT(run_program("train - -o model.hs --json --no-header", "rare\tok\n" + rows),
             contains_text("\"samples\":9"));
  CHECK_THAT(get_training_error("a.tsv", "Good\tok\n" + rows), contains_text("--similar-labels"));
}

TEST_CASE_METHOD(Program, "A fastText label ends at any space, and never includes the text") {
  const std::string lines = format_reviews("__label__L T\n");
  const std::string expected = train_and_serialize("clean.txt", lines);
  for (const char* variant :
       {"__label__L\u00A0T\n", "T\u3000__label__L\n", "__label__L,Q\n", "Q;\"__label__L\"\n"}) {
    CAPTURE(variant);
    CHECK((train_and_serialize("a.txt", format_reviews(variant)) == expected));
    CHECK(run_program("predict model.hs a.txt") == format_reviews("L\n"));
  }
  CHECK_THAT(get_training_error("a.txt", lines + "__label__good,very nice\n"),
             contains_text("line 9") && contains_text("--format fasttext"));
  CHECK_THAT(run_program("train a.txt -o model.hs --format fasttext --json"), contains_text("\"classes\":3"));
  CHECK_THAT(get_training_error("a.txt", format_reviews("__label__L,__label__x T\n")),
             contains_text("several labels"));
}

TEST_CASE_METHOD(Program, "Labels are normalized to NFC") {
  const std::string composed = replace_all(format_reviews("L\tT\n"), "good", "caf\u00E9");
  const std::string mixed = replace_all(composed, "\u00E9\tlovely", "e\u0301\tlovely");
  CHECK((train_and_serialize("mixed.tsv", "label\tremark\n" + mixed) ==
         train_and_serialize("clean.tsv", composed)));
  CHECK_THAT(run_program("evaluate model.hs mixed.tsv"), contains_text("accuracy 100.00%"));
  CHECK_THAT(get_training_error("a.tsv", composed + "poor.\tsoup\n"),
             contains_text("line 9") && contains_text("--similar-labels"));
}

TEST_CASE_METHOD(Program, "Every file of a directory gets a prediction, and --places prints its path") {
  write("data.tsv", format_reviews("L\tT\n"));
  run_program("train data.tsv -o model.hs");
  write("inbox/a.txt", "cold soup");
  write("inbox/b.txt", "lovely");
  CHECK(run_program("predict model.hs inbox") == "poor\ngood\n");
  CHECK_THAT(get_error("evaluate model.hs inbox"), contains_text("a subdirectory for each class"));
  write("inbox/older/c.txt", "burnt");
  CHECK(run_program("predict model.hs inbox --places") ==
        "inbox/a.txt\tpoor\ninbox/b.txt\tgood\ninbox/older/c.txt\tpoor\n");
  CHECK_THAT(run_program("predict model.hs data.tsv --places --json"),
             contains_text("\"place\":\"data.tsv, line 8\""));
}

TEST_CASE_METHOD(Program, "An unsupported format is rejected by name") {
  CHECK_THAT(get_training_error("a.jsonl", format_reviews("{\"label\": \"L\", \"text\": \"N\"}\n")),
             contains_text("JSON Lines"));
  CHECK_THAT(get_training_error("a.json", "[\n  {\n    \"label\": 1\n  }\n]\n"), contains_text("JSON"));
  CHECK_THAT(get_training_error("a.xlsx", "PK\x03\x04\x14"),
             contains_text("a.xlsx is a zip archive") && contains_text("CSV"));
  CHECK_THAT(get_training_error("a.gz", "\x1F\x8B\x08", "--encoding latin1"),
             contains_text("a.gz is compressed with gzip"));
}

TEST_CASE_METHOD(Program, "No column of text is ignored without a note") {
  const std::string rows = format_reviews("L,headline N,Q\n");
  CHECK_THAT(get_training_error("a.csv", rows), contains_text("--text-column, repeated"));
  CHECK((train_and_serialize("a.csv", rows, "--text-column 2 --text-column 3") ==
         train_and_serialize("b.tsv", format_reviews("L\theadline N T\n"))));
  CHECK_THAT(run_shell("halfspace train - -o model.hs", "label,title,text\n" + rows).err,
             contains_text("text in column 'title' too"));
}

TEST_CASE_METHOD(Program, "The start of a sentence is not ignored as a label") {
  write("train.csv", format_reviews("L,Q\n"));
  run_program("train train.csv -o model.hs");
  write("letter.txt", "well, cold\nso, late\nand, burnt\n");
  CHECK_THAT(get_error("predict model.hs letter.txt"), contains_text("no column holds labels"));
  CHECK(run_program("predict model.hs letter.txt --format document") == "poor\n");
  CHECK_THAT(get_error("predict model.hs absent.txt --format document"),
             contains_text("absent.txt") && contains_text("no such file"));
  CHECK_THAT(get_error("train letter.txt -o other.hs --format document", 2),
             contains_text("only to predict"));
  CHECK_THAT(run_shell("halfspace predict model.hs", "soup\nzzz\n").err,
             contains_text("1 of 2 document(s) had no term"));
}

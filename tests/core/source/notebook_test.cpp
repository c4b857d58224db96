#include "core/source/notebook.h"

#include <random>

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/source/ipython.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

std::string withOneCell(const std::string& source) {
    return R"({"cells": [{"source": )" + source + R"(, "cell_type": "code"}]})";
}

/// The source of a notebook of one cell after its script has become `code`.
std::string sourceAfterEdit(const std::string& source, const std::string& code) {
    const std::string json = Notebook(withOneCell(source)).withScript("# In cell 1\n" + code);
    const std::size_t begin = json.find("\"source\": ") + 10;
    return json.substr(begin, json.rfind(", \"cell_type\"") - begin);
}

TEST(Notebook, IsOneScriptOfItsCodeCells) {
    const SourceText source = SourceText::decodeNotebook(
        "\xEF\xBB\xBF"
        R"({"cells": [{"cell_type": "markdown", "source": ["# Title"]},
        {"cell_type": "code", "outputs": [{"source": "no", "value": NaN}], "source": ["a = \"\u8bad\ud83d\ude00\"\n", "b"]},
        {"cell_type": "code", "source": []}, {"cell_type": "code", "source": "c\r\nd"}]})");
    EXPECT_EQ(source.text(), "# In cell 2\na = \"训😀\"\nb\n# In cell 3\n# In cell 4\nc\r\nd\r\n");
    EXPECT_EQ(source.cellOf(3), (std::pair<std::size_t, std::size_t>(2, 2)));
    EXPECT_EQ(source.cellOf(6), (std::pair<std::size_t, std::size_t>(4, 1)));
    EXPECT_THAT(source.encode(source.text()), testing::StartsWith("\xEF\xBB\xBF{"));
}

TEST(Notebook, ReadsFormat3AndSkipsOtherLanguages) {
    EXPECT_EQ(Notebook(R"({"worksheets": [{"cells": [{"cell_type": "code", "input": ["a\n", "b"]}]}]})").script(),
              "# In cell 1\na\nb\n");
    const Notebook julia(R"({"cells": [{"cell_type": "code", "source": "using Flux"}],
                             "metadata": {"kernelspec": {"language": "julia"}}})");
    EXPECT_EQ(julia.otherLanguage(), "julia");
    EXPECT_EQ(julia.script(), "");
}

TEST(Notebook, RefusesWhatIsNoNotebook) {
    for (const std::string& json :
         {std::string("version https://git-lfs"), std::string("{}"), std::string(R"({"cells": [)"),
          withOneCell(R"("\q")"), withOneCell("null"), std::string(R"({"cells": [{"cell_type": "Code"}]})"),
          withOneCell("[]") + "x", "{\"a\":" + std::string(100000, '['),
          std::string(R"({"worksheets": [{"cells": [{"cell_type": "code", "input": ["a", "b"]}]}]})")}) {
        EXPECT_THROW(Notebook{json}, Error) << json.substr(0, 80);
    }
}

TEST(Notebook, ChangesOnlyTheLinesThatDifferAndKeepsTheirSpelling) {
    EXPECT_EQ(sourceAfterEdit("[\r\n\t\"a\\n\",\r\n\t\"b\"\r\n]", "x\na\nb\ny\n"),
              "[\r\n\t\"x\\n\",\r\n\t\"a\\n\",\r\n\t\"b\\n\",\r\n\t\"y\"\r\n]");
    EXPECT_EQ(sourceAfterEdit("[\n  \"a\"\n ]", "x\na\n"), "[\n  \"x\\n\",\n  \"a\"\n ]");
    EXPECT_EQ(sourceAfterEdit(R"("a \u003c '\u8BAD'\nb\n")", "f(a < '训', \"\\\")\nb\n"),
              R"("f(a \u003c '\u8BAD', \"\\\")\nb\n")");
    EXPECT_EQ(sourceAfterEdit(R"(["a\n", "b"])", "a\n"), R"(["a"])");
    EXPECT_EQ(sourceAfterEdit(R"(["a\n", "b"])", ""), R"([""])");
    EXPECT_EQ(sourceAfterEdit("[]", "a\nb\n"), R"(["a\n","b"])");
}

TEST(Notebook, TakesOffTheMarginThatIPythonDoesAndPutsItBack) {
    EXPECT_EQ(Notebook(withOneCell(R"("  if a:\n    b")")).script(), "# In cell 1\nif a:\n  b\n");
    EXPECT_EQ(sourceAfterEdit(R"("  a\n  b")", "x\na\nb\n"), R"("  x\n  a\n  b")");
    EXPECT_EQ(Notebook(withOneCell(R"(">>> if a:\n...   b\n...")")).script(), "# In cell 1\nif a:\n  b\n\n");
}

TEST(Notebook, RefusesAnEditOfItsHeadingsButNotCodeThatLooksLikeOne) {
    const Notebook notebook(
        R"({"cells": [{"cell_type": "code", "source": "a"}, {"cell_type": "code", "source": "b"}]})");
    for (const char* edited : {"# In cell 1\na\nb\n", "x\n# In cell 1\n# In cell 2\n", "# In cell 2\n# In cell 1\n",
                               "# In cell 1\n# In cell 2\n# In cell 2\n", ""}) {
        EXPECT_THROW(notebook.withScript(edited), Error) << edited;
    }
    const std::string json = withOneCell(R"("# In cell 1\n# In cell 2 #\na")");
    EXPECT_EQ(Notebook(json).withScript(Notebook(json).script()), json);
}

TEST(Notebook, HoldsAnyEditHoweverItsSourceIsCut) {
    std::mt19937 random(1);
    const std::vector<std::string> words = {"a\n", "\"b\"\n", "训\\\n", "\n", "c\t<\r\n"};
    const auto someCode = [&] {
        std::string code = "first\n";
        for (auto count = random() % 6; count > 0; --count) {
            code += words[random() % words.size()];
        }
        return code;
    };
    for (int round = 0; round < 300; ++round) {
        Json pieces = {""};
        for (const std::string code = someCode(); const std::string_view character : charactersOf(code)) {
            pieces.back().get_ref<std::string&>() += character;
            if (random() % 3 == 0) {
                pieces.push_back("");
            }
        }
        const std::string code = someCode();
        const std::string source = pieces.dump(round % 3 - 1, ' ', round % 2 == 0);
        EXPECT_EQ(join(Json::parse(sourceAfterEdit(source, code)).get<std::vector<std::string>>(), ""), code) << source;
    }
}

TEST(IPython, HidesItsOwnCommandsAndKeepsThePython) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"%env A=1\n!ls (\n", "0       \n0    \n"},
        {"if a:\n  !cp 'x \\\n y\nb\n", "if a:\n  0       \n  \nb\n"},
        {"x = !ls\ny, z = %f 1\n", "x = _  \ny, z = _   \n"},
        {"tf.add??\n?x\n", "0       \n0 \n"},
        {"%time f(x)\nr = %timeit -n 2 -o g()\n", "0;    f(x)\nr =                 g()\n"},
        {"%time for a in b: c\n", "0                  \n"},
        {"\n%%capture\n%%time\nf(x)\n!a\n", "\n         \n      \nf(x)\n0 \n"},
        {"%%bash\nls (\n", "      \n    \n"},
        {"pip install x\n", "0            \n"}};
    for (const auto& [cell, code] : cases) {
        const PythonOfCell python = pythonOfCell(cell);
        EXPECT_EQ(python.code, code);
        EXPECT_FALSE(python.errorOffset) << cell;
    }
    for (const char* cell :
         {"a = (b\n  % c\n  != d)\n", "s = '''\n!ls\nwhy?\n'''\n", "a = b \\\n % c  # so?\n", "a %= 2\n", ""}) {
        EXPECT_EQ(pythonOfCell(cell).code, cell);
    }
}

TEST(IPython, KeepsOnlyTheImportsOfACellWithASyntaxError) {
    const PythonOfCell python = pythonOfCell("import os\nf(1\n");
    EXPECT_EQ(python.code, "import os\n   \n");
    EXPECT_EQ(python.errorOffset, 11);
}

}  // namespace
}  // namespace npuwb::test

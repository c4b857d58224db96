#include <random>
#include <utility>

#include "core/base/strings.h"
#include "core/porting/output/apply.h"
#include "core/porting/output/report.h"
#include "core/porting/output/vendor_reports.h"
#include "core/report/document_text.h"
#include "tests/core/porting/porting.h"

namespace npuwb::test {
namespace {

std::string withReplaced(std::string text, const std::string& old, const std::string& with) {
    return text.replace(text.find(old), old.size(), with);
}

class PortReview : public testing::Test {
protected:
    void analyse(const std::string& bytes, Target target = Target::Tf1) {
        scratch.write("in/train.py", bytes);
        result = analyseProject({.input = scratch.path("in"), .target = target});
    }
    const PortedFile& file() const { return *std::ranges::find(result.files, "train.py", &PortedFile::path); }
    std::string text() const { return reviewedText(result, file(), decisions).text; }
    void edit(const std::string& old, const std::string& with) {
        decisions = withEditedText(result, file(), decisions, withReplaced(text(), old, with));
    }
    void reject(const std::string& name) { decideByName(result, {}, {name}, decisions); }
    std::vector<std::string> errors() const {
        std::vector<std::string> rules;
        for (const PortEntry& entry : listEntries(result, decisions)) {
            if (entry.isError()) {
                rules.push_back(entry.rule->id);
            }
        }
        return rules;
    }
    void markEvery(const std::string& rule) {
        for (const PortEntry& entry : listEntries(result, decisions)) {
            if (entry.rule->id == rule) {
                decisions.marks[entry.id] = {false, "Stays on the host"};
            }
        }
    }
    std::string written() const {
        return readFile(writePort(result, decisions, {scratch.path("out"), scratch.path("out")}).tree + "/train.py");
    }
    std::string summary() const { return toTerminalText(portSummary(result, decisions), {.width = 1000}); }

    const std::string script =
        "import tensorflow as tf\n\n"
        "if __name__ == '__main__':\n"
        "    a = tf.nn.dropout(tf.ones([2]), 0.9)\n"
        "    b = 1\n"
        "    with tf.Session() as session:\n"
        "        print(session.run(a))\n";
    const std::string withDouble = script + "    c = tf.ones([1], tf.float64)\n";
    Scratch scratch;
    PortResult result;
    Decisions decisions;
};

TEST(HandEdits, GiveBackWhatWasTyped) {
    std::mt19937 random(7);
    const auto changed = [&](std::vector<std::string> lines) {
        for (auto count = random() % 4; count > 0; --count) {
            const auto place = lines.begin() + static_cast<std::ptrdiff_t>(random() % (lines.size() + 1));
            random() % 2 == 0 && place != lines.end()
                ? lines.erase(place)
                : lines.insert(place, std::string(random() % 3, "ab"[random() % 2]));
        }
        return lines;
    };
    for (int round = 0; round < 2000; ++round) {
        const auto textOf = [&](std::vector<std::string> lines) {
            lines.resize(lines.size() + (round % 3 == 0 ? 0 : 1));
            return join(lines, round % 2 == 0 ? "\n" : "\r\n");
        };
        const auto original = changed(changed(changed({"a", "b", "a", "b", ""})));
        const auto fixed = changed(original);
        const std::string ported = textOf(fixed);
        const std::string typed = textOf(changed(fixed));
        std::vector<TextEdit> changes;
        for (const auto& placed :
             placeHandEdits(textOf(original), ported, findHandEdits(textOf(original), ported, typed))) {
            changes.push_back(placed.value().change);
        }
        ASSERT_TRUE(haveSameLines(applyEdits(ported, changes).text, typed)) << round << "\n"
                                                                            << ported << "--\n"
                                                                            << typed;
    }
}

TEST_F(PortReview, AnEditOutlastsDecisionsAndChangesBesideIt) {
    analyse(script);
    edit("b = 1\n", "b = 2\n    c = 3\n");
    reject("dropout-npu");
    reject("session-config");
    EXPECT_THAT(text(), HasSubstr("0.9)\n    b = 2\n    c = 3\n    with tf.Session() as"));
    analyse(withReplaced(script, "    b = 1", "    z = 0\n    b = 1"));
    EXPECT_THAT(written(), HasSubstr("z = 0\n    b = 2\n    c = 3\n"));
    EXPECT_THAT(portPatch(result, decisions), HasSubstr("+    c = 3\n"));
}

TEST_F(PortReview, AnEditThatDoesNotFitIsAnErrorAndKeepsItsText) {
    analyse(script);
    edit("b = 1", "b = 'mine'");
    analyse(withReplaced(script, "b = 1", "b = 5"));
    edit("print(", "repr(");
    EXPECT_THAT(errors(), ElementsAre("edit-not-applied"));
    EXPECT_THAT(summary(), HasSubstr("b = 'mine'"));
    EXPECT_THAT(vendorReports(result, decisions).at("need_migration_doc.txt"), HasSubstr("b = 'mine'"));
    analyse(script);
    EXPECT_THAT(text(), AllOf(HasSubstr("'mine'"), HasSubstr("repr(")));
    decisions.edits["gone.py"] = decisions.edits.at("train.py");
    EXPECT_THAT(errors(), ElementsAre("edit-not-applied", "edit-not-applied"));
}

TEST_F(PortReview, AnEditGetsCreditAndBlame) {
    analyse(withDouble);
    edit("tf.float64", "tf.float32");
    EXPECT_THAT(errors(), IsEmpty());
    edit("b = 1", "b = (");
    EXPECT_THAT(errors(), testing::UnorderedElementsAre("syntax-error", "unsupported-dtype"));

    decisions = {};
    analyse("import tensorflow as tf\n\nif __name__ == '__main__':\n    print(tf.ones([2]))\n", Target::Tf2);
    edit("npu.open().as_default()", "pass");
    EXPECT_THAT(errors(), Contains("device-open"));
}

TEST_F(PortReview, TextThatTheFileCannotHoldIsRefusedAndKept) {
    analyse("# coding: latin-1\r\n" + script + "# caf\xE9");
    edit("b = 1", "b = '中'");
    EXPECT_THAT(errors(), ElementsAre("edit-not-writable"));
    EXPECT_THAT(errorOf([&] { written(); }), AllOf(HasSubstr("train.py"), HasSubstr("cannot store")));
    edit("中", "é");
    EXPECT_THAT(written(), AllOf(HasSubstr("b = '\xE9'"), testing::EndsWith("caf\xE9")));
    edit("latin-1", "utf-8");
    EXPECT_THAT(errorOf([&] { portPatch(result, decisions); }), HasSubstr("coding line"));
}

TEST_F(PortReview, AnEditOfANotebookGoesIntoItsCellUnlessAHeadingIsDamaged) {
    scratch.write("in/train.ipynb", R"json({"nbformat": 4, "metadata": {}, "cells": [
        {"cell_type": "code", "source": ["import tensorflow as tf\n", "b = 1"]},
        {"cell_type": "code", "source": ["%%time\n", "  c = 1"]},
        {"cell_type": "code", "source": ["tf.Session().run(b)"]}]})json");
    result = analyseProject({.input = scratch.path("in"), .target = Target::Tf1});
    const auto editNotebook = [&](const std::string& old, const std::string& with) {
        const PortedFile& notebook = result.files.front();
        decisions = withEditedText(result, notebook, decisions,
                                   withReplaced(reviewedText(result, notebook, decisions).text, old, with));
    };
    const auto write = [&] { return writePort(result, decisions, {scratch.path("out"), scratch.path("out")}).tree; };
    editNotebook("run(b)", "run(b)\nprint(\"é\")");
    EXPECT_THAT(errors(), IsEmpty());
    EXPECT_EQ(Json::parse(readFile(write() + "/train.ipynb")).at("cells").at(2).at("source").back(), "print(\"é\")");
    editNotebook("b = 1", "b = 1\n  d = 2");
    EXPECT_THAT(errors(), Contains("syntax-error"));
    editNotebook("# In cell 3", "# In cel 3");
    EXPECT_THAT(errors(), Contains("edit-not-writable"));
    EXPECT_THAT(errorOf(write), AllOf(HasSubstr("train.ipynb"), HasSubstr("# In cell 3"), HasSubstr("Keep them")));
}

TEST_F(PortReview, AMarkIsShownAndLapsesWithItsCode) {
    analyse(withDouble);
    markEvery("unsupported-dtype");
    analyse("# A new line\n" + withDouble);
    EXPECT_THAT(errors(), IsEmpty());
    EXPECT_THAT(summary(), HasSubstr("Stays on the host"));
    EXPECT_EQ(toJson(result, decisions).at("set_aside").at(0).at("why"), "not_relevant");
    EXPECT_EQ(vendorReports(result, decisions).at("failed_report.txt"), "");
    analyse(withReplaced(withDouble, "c = ", "d = "));
    EXPECT_THAT(errors(), ElementsAre("unsupported-dtype"));
}

TEST_F(PortReview, APortThatNeverUsesTheNpuFails) {
    analyse(script);
    reject("session-config");
    markEvery("session-config");
    EXPECT_THAT(errors(), ElementsAre("session-config"));
    decisions = {.excluded = {{"train.py", "A draft"}}};
    EXPECT_EQ(written(), script);
    EXPECT_THAT(errors(), ElementsAre("npu-not-used"));
    EXPECT_THAT(assessPort(result, decisions).leftOut, ElementsAre("train.py"));

    decisions = {};
    analyse("import tensorflow as tf\n\nif __name__ == '__main__':\n    print(tf.ones([2]))\n", Target::Tf2);
    reject("device-open");
    EXPECT_THAT(errors(), ElementsAre("device-open"));
}

TEST_F(PortReview, CommentsSilenceFindingsAndNamedFixes) {
    analyse(withReplaced(withReplaced(withDouble, "0.9)", "0.9)  # npuwb: ignore[dropout-npu]"),
                         "session:", "session:  # npuwb: ignore"));
    EXPECT_THAT(text(), AllOf(HasSubstr("tf.nn.dropout"), HasSubstr("npu_config_proto")));
    EXPECT_THAT(errors(), ElementsAre("unsupported-dtype"));
    analyse(withReplaced(withDouble, "float64)", "float64)  # npuwb: ignore[unsupported-dtype]"));
    EXPECT_THAT(errors(), IsEmpty());
    EXPECT_THAT(summary(), HasSubstr("silenced"));
}

TEST_F(PortReview, AnOfferedFixWaitsAndIsAnErrorIfItsRuleIs) {
    analyse(script);
    Fix& fix = *std::ranges::find(result.files[0].fixes, &ruleById("dropout-npu"), &Fix::rule);
    fix.isOffered = true;
    EXPECT_EQ(assessPort(result, decisions).verdict(), Verdict::Pass);
    EXPECT_THAT(summary(), HasSubstr("1 fix offered"));
    Rule essential = *fix.rule;
    essential.level = Level::Error;
    fix.rule = &essential;
    EXPECT_THAT(errors(), ElementsAre("dropout-npu"));
    decideByName(result, {fix.id}, {"dropout-npu"}, decisions);
    EXPECT_EQ(assessPort(result, decisions).verdict(), Verdict::Pass);
}

TEST_F(PortReview, UnreachedFindingsStandApart) {
    analyse(withDouble);
    result.files[0].unreached = std::exchange(result.files[0].findings, {});
    EXPECT_THAT(errors(), IsEmpty());
    const Json last = toJson(result, decisions).at("findings").back();
    EXPECT_EQ(std::tuple(last.at("rule"), last.at("reached"), last.at("level")),
              std::tuple("unsupported-dtype", false, "warning"));
    EXPECT_THAT(summary(), HasSubstr("no entry script reaches"));
    EXPECT_THAT(vendorReports(result, decisions).at("need_migration_doc.txt"), HasSubstr("no entry script reaches"));
    EXPECT_EQ(vendorReports(result, decisions).at("failed_report.txt"), "");
}

}  // namespace
}  // namespace npuwb::test

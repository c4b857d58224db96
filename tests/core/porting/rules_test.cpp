// Runs every case in fixtures/RULE.txt. A case is "=== fires|quiet TARGET [OPTION...]", its input, and, where the
// porter changes that, "--- ported" and the output. NPUWB_UPDATE_FIXTURES=1 rewrites the outputs; read the diff
// afterwards.

#include <random>

#include "core/base/strings.h"
#include "core/porting/port_report.h"
#include "tests/core/porting/porting.h"

namespace npuwb::test {
namespace {

struct FixtureCase {
    std::string rule;
    std::string header;
    std::string input;
    std::optional<std::string> expected;
    std::string path = "script.py";
    PortRequest request;

    bool fires() const { return header.starts_with("=== fires"); }
    PortResult analyse(const std::string& bytes) const { return analyseText(request, path, bytes); }
};

FixtureCase parseHeader(const std::string& rule, std::string_view header) {
    FixtureCase entry{rule, std::string(header)};
    const std::vector<std::string_view> words = split(header, ' ');
    entry.request.target = parseTarget(words.at(2));
    for (const std::string_view word : std::span(words).subspan(3)) {
        if (word == "main") {
            entry.request.entryScripts = {entry.path};
        } else if (word == "enable") {
            entry.request.enabledRules = {rule};
        } else if (word.starts_with("file=") || word.starts_with("mode=")) {
            (word.starts_with('f') ? entry.path : entry.request.mode.emplace()) = word.substr(5);
        } else {
            entry.request.distributed = parseDistributed(word);
        }
    }
    return entry;
}

std::vector<FixtureCase> readFixture(const std::string& path) {
    std::vector<FixtureCase> cases;
    const std::string text = readFile(path);
    for (const std::string_view line : split(std::string_view(text).substr(0, text.size() - 1), '\n')) {
        if (line.starts_with("=== ")) {
            cases.push_back(parseHeader(fileStem(path), line));
        } else if (line == "--- ported") {
            cases.back().expected.emplace();
        } else {
            (cases.back().expected ? *cases.back().expected : cases.back().input).append(line).append("\n");
        }
    }
    return cases;
}

std::vector<std::string> fixtureFiles() {
    return listFolder(NPUWB_TESTS_DIR "/core/porting/fixtures");
}

std::vector<FixtureCase> allCases() {
    std::vector<FixtureCase> cases;
    for (const std::string& path : fixtureFiles()) {
        std::ranges::move(readFixture(path), std::back_inserter(cases));
    }
    return cases;
}

std::string withCrLf(const std::string& text) {
    std::string converted;
    for (const char c : text) {
        converted += c == '\n' ? "\r\n" : std::string(1, c);
    }
    return converted;
}

TEST(RuleFixtures, FireOrStayQuietAndGiveTheirOutput) {
    const bool updates = std::getenv("NPUWB_UPDATE_FIXTURES") != nullptr;
    for (const std::string& path : fixtureFiles()) {
        std::string updated;
        for (const FixtureCase& entry : readFixture(path)) {
            SCOPED_TRACE(entry.rule + " " + entry.header + "\n" + entry.input);
            const PortResult result = entry.analyse(entry.input);
            const std::string output = portedBytes(result, entry.path, entry.input);
            EXPECT_EQ(isAmong(entry.rule, rulesIn(result)), entry.fires());
            EXPECT_EQ(output, updates ? output : entry.expected.value_or(entry.input));
            updated += entry.header + "\n" + entry.input + (output == entry.input ? "" : "--- ported\n" + output);
        }
        if (updates) {
            writeFile(path, updated);
        }
    }
}

TEST(RuleFixtures, ChangeNothingASecondTimeAndKeepCommentsAndLineEnds) {
    for (const FixtureCase& entry : allCases()) {
        SCOPED_TRACE(entry.rule + " " + entry.header);
        const std::string output = port(entry.input, entry.request, entry.path);
        EXPECT_EQ(port(output, entry.request, entry.path), output);
        EXPECT_EQ(port(withCrLf(entry.input), entry.request, entry.path), withCrLf(output));
        for (const std::string_view line : split(entry.input, '\n')) {
            EXPECT_THAT(output, HasSubstr(std::string(line.substr(std::min(line.find("# "), line.size())))));
        }
    }
}

TEST(RuleFixtures, CompileInCPythonWhicheverFixesAreAccepted) {
    std::mt19937 random(1);
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
    for (const FixtureCase& entry : allCases()) {
        if (!entry.path.ends_with(".py")) {
            continue;
        }
        const PortResult result = entry.analyse(entry.input);
        for (int round = 0; round < 6; ++round) {
            Decisions decisions;
            for (const PortEntry& listed : listEntries(result, {})) {
                if (listed.fix != nullptr && round > 0 && random() % 2 == 0) {
                    decisions[listed.fix->id] = FixDecision::Rejected;
                }
            }
            inputs.push_back(entry.input);
            outputs.push_back(portedBytes(result, entry.path, entry.input, decisions));
        }
    }
    const std::vector<bool> before = compileInCPython(inputs);
    const std::vector<bool> after = compileInCPython(outputs);
    EXPECT_GT(std::ranges::count(before, true), 1000);
    for (std::size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
        EXPECT_TRUE(after[i] || !before[i]) << outputs[i];
    }
}

TEST(Rules, EachHaveFixturesAndAnExampleThatFires) {
    // These need a workbook or a folder, or fire on every run; project_test.cpp covers them.
    const std::set<std::string> coveredElsewhere = {"api-unlisted",   "file-not-ported",         "not-copied",
                                                    "baseline-first", "distribution-incomplete", "launch-script-kept"};
    const std::vector<FixtureCase> cases = allCases();
    for (const Rule& rule : allRules()) {
        SCOPED_TRACE(rule.id);
        EXPECT_FALSE(rule.reason.empty());
        EXPECT_TRUE(rule.kind != RuleClass::Review || !rule.caveat.empty());
        if (coveredElsewhere.contains(rule.id)) {
            continue;
        }
        for (const bool fires : {true, false}) {
            EXPECT_TRUE(std::ranges::any_of(
                cases, [&](const FixtureCase& entry) { return entry.rule == rule.id && entry.fires() == fires; }));
        }
        const RuleExample example = exampleOf(rule);
        EXPECT_THAT(example.reports, Not(IsEmpty()));
        EXPECT_EQ(example.after.empty(), rule.kind == RuleClass::Manual);
    }
}

}  // namespace
}  // namespace npuwb::test

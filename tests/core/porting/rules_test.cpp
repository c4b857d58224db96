// Runs every case in fixtures/RULE.txt. A case is "=== fires|quiet TARGET [OPTION...]", its input, and, where the
// porter changes that, "--- ported" and the output. NPUWB_UPDATE_FIXTURES=1 rewrites the outputs; read the diff
// afterwards. A lint rule's cases run without the porting rules, unless they have the option "port". With
// "script", the porter decides whether a case without a main guard is an entry script.

#include <random>

#include "core/base/strings.h"
#include "core/porting/output/apply.h"
#include "core/porting/output/report.h"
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
    entry.request.lintOnly = ruleById(rule).isLint;
    for (const std::string_view word : std::span(words).subspan(3)) {
        if (word == "main") {
            entry.request.entryScripts = {entry.path};
        } else if (word.starts_with("option=")) {
            entry.request.options.merge(parseOptionValues({std::string(word.substr(7))}));
        } else if (word.starts_with("keep=")) {
            entry.request.kept.emplace_back(word.substr(5));
        } else if (word == "port" || word == "lint") {
            entry.request.lintOnly = word == "lint";
        } else if (word == "script") {
            entry.request.entryScripts.clear();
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
    // A few lines without a guard stand for a part of a larger project.
    for (FixtureCase& entry : cases) {
        if (entry.request.entryScripts.empty() && !contains(entry.input, "__main__") &&
            !contains(entry.header, " script")) {
            entry.request.entryScripts = {"another.py"};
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
                    decisions.fixes[listed.fix->id] = FixDecision::Rejected;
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

/// Its errors and warnings, by rule.
std::multimap<std::string, std::string> lintComplaints(const PortResult& result) {
    std::multimap<std::string, std::string> complaints;
    for (const PortEntry& entry : listEntries(result, {})) {
        if (entry.finding->level != Level::Info) {
            complaints.emplace(entry.rule->id, placeOf(*entry.finding) + ": " + entry.finding->message.text());
        }
    }
    return complaints;
}

TEST(PortedCode, OfEveryFixturePassesTheLint) {
    std::size_t checked = 0;
    for (FixtureCase& entry : allCases()) {
        // The lint repeats what the port has left to be ordered by hand.
        if (!entry.path.ends_with(".py") || entry.request.lintOnly || entry.rule == "context-settings-manual") {
            continue;
        }
        const auto lint = [&](const std::string& text) {
            return lintComplaints(analyseText({.lintOnly = true}, entry.path, text));
        };
        const auto faultsOfInput = lint(entry.input);
        for (const std::optional<std::string>& mode : {entry.request.mode, std::optional<std::string>("allow_hf32")}) {
            entry.request.mode = mode;
            const std::string output = port(entry.input, entry.request, entry.path);
            auto complaints = lint(output);
            std::erase_if(complaints, [&](const auto& complaint) { return faultsOfInput.contains(complaint.first); });
            EXPECT_THAT(complaints, IsEmpty()) << entry.rule << " " << entry.header << "\n" << output;
            checked += output == entry.input ? 0 : 1;
        }
    }
    EXPECT_GT(checked, 200);
}

TEST(PortedCode, OfTheSampleAndOfEveryTestScriptPassesTheLint) {
    std::vector<std::string> projects = listFolder(NPUWB_TESTS_DIR "/tensorflow/scripts");
    projects.push_back(samplePortRequest().input);
    for (const std::string& project : projects) {
        const Distributed distributed = contains(fileName(project), "horovod")    ? Distributed::Horovod
                                        : contains(fileName(project), "strategy") ? Distributed::TfStrategy
                                                                                  : Distributed::None;
        const bool isEager = contains(fileName(project), "eager");
        for (const Target target : isEager ? std::vector{Target::Tf2} : std::vector{Target::Tf1, Target::CompatV1}) {
            for (const auto& mode : std::vector<std::optional<std::string>>{{}, "allow_hf32", "mixed_float16"}) {
                const Scratch scratch;
                const PortResult result =
                    analyseProject({.input = project, .target = target, .distributed = distributed, .mode = mode});
                ASSERT_GT(countPort(result, {}).filesChanged, 0) << project;
                const std::string tree = writePort(result, {}, {scratch.path(), scratch.path()}).tree;
                EXPECT_THAT(lintComplaints(analyseProject({.input = tree, .lintOnly = true})), IsEmpty())
                    << project << " " << targetId(target) << " " << mode.value_or("");
            }
        }
    }
}

TEST(Rules, NoneIsSafeAndHasAnEffect) {
    for (const Rule& rule : allRules()) {
        EXPECT_TRUE(rule.kind != RuleClass::Safe || rule.effect == Effect::None) << rule.id;
    }
}

TEST(Rules, EachHaveFixturesAndAnExampleThatFires) {
    // These need a workbook or a folder, or fire on every run; the other tests of this folder cover them.
    const std::set<std::string> coveredElsewhere = {
        "api-unlisted",       "file-not-ported",    "not-copied",       "baseline-first", "distribution-incomplete",
        "launch-script-kept", "file-not-read",      "file-not-fixed",   "start-too-late", "cuda-source",
        "cudnn-model-file",   "cudnn-weights-file", "cudnn-savedmodel", "model-not-read", "keep-dtype-list",
        "keep-dtype-manual",  "keep-dtype-names"};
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

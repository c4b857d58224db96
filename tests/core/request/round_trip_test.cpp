#include "core/adapter/commands.h"
#include "core/base/strings.h"
#include "core/environment/commands.h"
#include "core/fusion/profile/report.h"
#include "core/graph/graph_report.h"
#include "core/logs/doctor.h"
#include "core/porting/lint/lint.h"
#include "core/project/migration.h"
#include "core/runs/capture/capture.h"
#include "core/runs/preview/preview.h"
#include "core/source/tree_diff.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

/// Text that a shell, or a parser of options, could take for something else.
const std::string awkward = "-a b'c\"$HOME `id` [x,y] 精度";
const std::string oddPath = "/data/a b's/$x;[1,2]=精度";

/// The words that a real shell makes of the command, less the name of the program and the subcommand.
Words argumentsInShell(const std::string& line, std::string_view subcommand) {
    const std::string start = "npuwb " + std::string(subcommand);
    EXPECT_THAT(line, testing::StartsWith(start));
    const std::string output = run("/bin/sh", {"-c", "printf '%s\\0' first" + line.substr(start.size())}).output;
    const std::vector<std::string_view> words = split(output, '\0');
    return {words.begin() + 1, words.end() - 1};
}

/// Every member, whether it is saved or only typed.
template <typename Request>
Json membersOf(Request request) {
    Json members = Json::array();
    for (const Option& option : optionsOf(request)) {
        members.push_back(option.value.save ? option.value.save() : Json());
    }
    return members;
}

/// `request` must set each option, so that one that is added later is tested too.
template <typename Request>
void expectRoundTrip(const Request& request) {
    SCOPED_TRACE(commandLine(request));
    Request parsed;
    readArguments(optionsOf(parsed), argumentsInShell(commandLine(request), Request::command));
    EXPECT_EQ(membersOf(parsed), membersOf(request));
    if constexpr (std::equality_comparable<Request>) {
        EXPECT_TRUE(parsed == request);
        EXPECT_TRUE(fromJson<Request>(Json::parse(toText(toJson(request)))) == request);
        EXPECT_TRUE(fromJson<Request>(toJsonWithoutDefaults(request)) == request);
    }
    Request blank;
    const Options usual = optionsOf(blank);
    const Options options = optionsOf(parsed);
    Words unset;
    for (std::size_t i = 0; i < options.size(); ++i) {
        if (!options[i].names.empty() && options[i].value.words && options[i].value.words() == usual[i].value.words()) {
            unset.push_back(options[i].names);
        }
    }
    EXPECT_THAT(unset, IsEmpty());
}

const HostSpec wholeHost{"me@npu", oddPath, awkward, oddPath, oddPath, oddPath};
const HostSpec connection{"me@npu", oddPath, awkward, oddPath};
const RunOptions runOptions{0, std::chrono::seconds(60), {{awkward}, {"data=host:/data"}, {"logs", "a,b"}}};
const ModelRequest modelFile{oddPath,   "/net.py:build",    {"x=" + oddPath, "/y.npy"},
                             {awkward}, {"training=false"}, 8,
                             awkward,   "serve,gpu",        oddPath};
const ModelRequest model = [] {
    ModelRequest whole = modelFile;
    whole.recorded = {awkward, {"--fast", "", "[1,2]", "--", awkward}, oddPath, Recording::Estimator, 2, 30};
    return whole;
}();
const Standards standards{{{"", OutputKind::Classes}, {"a=b", OutputKind::MultiLabel}},
                          {{"", 0.1}, {awkward, -1.0 / 3}},
                          {{"", Measure::Changed, "=", 0}, {"logits:0", Measure::Cosine, ">=", 0.1 + 0.2}}};
const RunJudging judging{0.0, {{"boxes", {0.5}}}, oddPath, awkward, standards};
const FusionCaseOptions someCases{"tf2", "float16", {4, 8, 2}, 7, {"reduce", "concat"}};

TEST(CopiedCommands, OfAnalysesParseBackToTheSameRequest) {
    expectRoundTrip(CompareRequest{
        .reference = oddPath,
        .candidates = {{oddPath}, {oddPath, "fp16", 0.1 + 0.2, true}, {"/c.npy", "origin", {}, false, true, true}},
        .key = awkward,
        .allKeys = true,
        .outputs = {{"a=b", {1e-7, true}}, {awkward, {0.0}}, {"ids", {{}, true}}},
        .dtype = "float16",
        .shape = Shape{2, 3},
        .tolerance = 1.0 / 3,
        .labels = oddPath,
        .labelsKey = "",
        .recommend = true,
        .full = true,
        .standards = standards});
    expectRoundTrip(
        LossRequest{oddPath, "/npu.log", awkward, R"(it=(\d+) L=(\S+))", true, 0.05, {"/gpu2.log"}, {"/a", oddPath}});
    expectRoundTrip(DumpRequest{oddPath, "/npu", oddPath, true, {"0", awkward, "1", "2026"}, {"1", "g", "2", "2025"}});
    expectRoundTrip(PortRequest{oddPath,
                                Target::CompatV1,
                                Distributed::Horovod,
                                {awkward, "b.py"},
                                "fp16",
                                parseOptionValues({"deterministic=1", "dump_path=" + oddPath}),
                                oddPath,
                                false,
                                true,
                                {"a", "b"},
                                {"c"},
                                {awkward}});
    expectRoundTrip(LintRequest{{oddPath, "b.py"}, {"a"}, Level::Error, true});
    expectRoundTrip(FusionFolders{oddPath, "/on", oddPath, 0.02});
}

TEST(CopiedCommands, OfRunsParseBackToTheSameRequest) {
    expectRoundTrip(SweepRequest{modelFile,
                                 awkward,
                                 {"--fast", "", "[1,2]", "--", awkward},
                                 "host:src",
                                 oddPath,
                                 awkward,
                                 Recording::Session,
                                 {"origin", "fp16"},
                                 true,
                                 false,
                                 awkward,
                                 {"time"},
                                 judging,
                                 runOptions,
                                 {awkward},
                                 oddPath});
    expectRoundTrip(PreviewRequest{model, runOptions, {"fp16", "origin"}, "910", oddPath, {awkward}, judging});
    expectRoundTrip(CaptureRequest{
        model, runOptions, {"Conv*"}, {awkward}, false, true, std::uint64_t{5} << 40U, {"fp16", "origin"}});
    expectRoundTrip(FusionRunRequest{someCases,
                                     awkward,
                                     {"", awkward},
                                     oddPath,
                                     "host:/src",
                                     "out.npy",
                                     Recording::Call,
                                     "--enable_autofuse=true;--x",
                                     "fp16",
                                     1e-3,
                                     runOptions});
}

TEST(CopiedCommands, OfTheOtherPagesParseBackToTheSameRequest) {
    expectRoundTrip(EnvCommand{wholeHost, {Stack::Tf1, true, std::chrono::seconds(5)}, true});
    expectRoundTrip(DevicesCommand{connection, "-", true});
    expectRoundTrip(SetupCommand{wholeHost, Arch::X86, Stack::Tf1, oddPath, oddPath, awkward, true, oddPath});
    expectRoundTrip(DoctorCommand{{"-", oddPath}, connection, true});
    expectRoundTrip(ApiCommand{{"hvd.allreduce", "a b"}, "options"});
    expectRoundTrip(ConfigCommand{
        {"fp16", parseOptionValues({"dump_step=0|5"})}, OptionDialect::Cpp, AdapterPackage::Bridge, {"dump"}});
    expectRoundTrip(DiffCommand{oddPath, "b"});
    expectRoundTrip(GraphCommand{oddPath, awkward});
    expectRoundTrip(ProfileCommand{oddPath, true});
    expectRoundTrip(FusionCasesCommand{oddPath, someCases});
    expectRoundTrip(FusionFlagsCommand{"--enable_autofuse=true", awkward, {{}, 0, oddPath, oddPath}});
    expectRoundTrip(ReportCommand{oddPath, {"port", "loss"}, true, oddPath, true});
}

TEST(CopiedCommands, LeaveOutTheDefaultsAndKeepAPathFromLookingLikeAnOption) {
    EXPECT_EQ(commandLine(DumpRequest{.npu = "-dump"}), "npuwb dumps ./-dump");
    EXPECT_EQ(commandLine(PortRequest{.input = "src", .lintOnly = true}), "npuwb lint src");
}

TEST(CommandLines, GiveAScriptItsArgumentsAsTheyAre) {
    SweepRequest request;
    readArguments(optionsOf(request), {"--script", "a.py", "--", "--sizes", "[1,2]", "", "--help"});
    EXPECT_THAT(request.arguments, ElementsAre("--sizes", "[1,2]", "", "--help"));
}

TEST(CommandLines, NameWhatIsWrong) {
    const auto refusal = [](const Words& words) {
        return errorOf([&] {
            LossRequest request;
            readArguments(optionsOf(request), words);
        });
    };
    EXPECT_THAT(refusal({"--serie", "x"}), AllOf(HasSubstr("no option \"--serie\""), HasSubstr("mean --series")));
    EXPECT_THAT(refusal({"-x"}), HasSubstr("no option \"-x\""));
    EXPECT_THAT(refusal({"--series"}), HasSubstr("--series needs a value"));
    EXPECT_THAT(refusal({"--seeded=no"}), HasSubstr("--seeded takes no value"));
    EXPECT_THAT(refusal({"--series=a", "--series", "b"}), HasSubstr("more than once"));
    ReportCommand report;
    EXPECT_THAT(errorOf([&] { readArguments(optionsOf(report), {"a", "c"}); }), HasSubstr("\"c\" is not expected"));
}

}  // namespace

}  // namespace npuwb::test

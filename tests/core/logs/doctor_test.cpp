#include "core/logs/doctor.h"

#include <filesystem>

#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "core/base/text_converter.h"
#include "core/base/unicode.h"
#include "core/host/host.h"
#include "core/logs/collector.h"
#include "core/logs/report.h"
#include "core/report/document_text.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

std::vector<std::string> logIds(const LogDiagnosis& diagnosis) {
    std::vector<std::string> ids;
    std::ranges::transform(diagnosis.findings, std::back_inserter(ids), &LogFinding::id);
    return ids;
}

std::vector<std::string> logIdsOf(const std::string& text) {
    return logIds(diagnoseText(text));
}

LogFinding firstLogFinding(const std::string& text) {
    return diagnoseText(text).findings.at(0);
}

std::string repeatedLogText(const std::string& text, std::size_t times) {
    std::string all;
    for (std::size_t i = 0; i < times; ++i) {
        all += text;
    }
    return all;
}

Json logFedInPieces(std::string_view bytes, std::size_t pieceSize) {
    const Job job;
    LogCollector collector(job);
    collector.begin("log", true);
    for (std::size_t at = 0; at < bytes.size(); at += pieceSize) {
        collector.feed(bytes.substr(at, pieceSize));
    }
    return toJson(collector.finish({}));
}

/// Lines for each known signature.
const std::map<std::string, std::vector<std::string>> signatureExamples = {
    {"tf-no-wheel", {"No matching distribution found for tensorflow==2.6.5"}},
    {"wheel-platform", {"a.whl is not a supported wheel on this platform."}},
    {"bazel-version", {"Please downgrade your bazel installation", "This project requires Bazel 3.7.2"}},
    {"bazel-checksum", {"Checksum was " + std::string(64, 'a') + " but wanted b"}},
    {"bazel-download", {"ERROR DOWNLOADING [a]: Timed Out", "Error downloading [a]: Unknown host: a"}},
    {"bazel-url-order", {"tf_http_archive(urls) must have two"}},
    {"hdf5-missing", {"libhdf5.so.103: cannot open shared object", "hdf5.h: No such file"}},
    {"h5py-pin", {"tensorflow requires h5py~=3.1.0"}},
    {"numpy-too-new",
     {"module 'numpy' has no attribute 'object'", "`np.float_` was removed", "module 'numpy' has no attribute 'bool'",
      "module 'numpy' has no attribute 'typeDict'", "AttributeError: _ARRAY_API not found",
      "Cannot convert a symbolic Tensor (lstm/strided_slice:0) to a numpy array."}},
    {"numpy-too-old", {"module compiled against API version 0xe but this version of numpy is 0xd"}},
    {"keras-too-new", {"cannot import name 'dtensor'", "Another metric with the same name already exists"}},
    {"protobuf-too-new", {"Descriptors cannot not be created directly", "Descriptors cannot be created directly"}},
    {"abi-mismatch", {"undefined symbol: _ZNK10tensorflow4Node", "undefined symbol: _ZTIN10tensorflow8OpKernelE"}},
    {"nsync-race", {"Check failed: waiter->prev == waiter"}},
    {"adapter-missing", {"No module named 'npu_device'", "No module named 'npu_bridge.estimator'"}},
    {"cann-library-missing",
     {"libge_runner.so: cannot open shared object", "libge_common.so: cannot open shared",
      "libacl_tdt_channel.so: cannot open shared"}},
    {"driver-library-missing", {"liburma.so.0: cannot open shared object"}},
    {"cann-python-module", {"Failed to import Python module", "No module named 'tbe.common'"}},
    {"static-tls", {"cannot allocate memory in static TLS block"}},
    {"dcmi-init", {"dcmi module initialize failed"}},
    {"device-in-use", {"failed, because the device is used"}},
    {"driver-incomplete", {"The driver package may not be completely installed"}},
    {"opp-version", {"Invalid opp version [8]"}},
    {"open-failed", {"Failed open npu device 0"}},
    {"second-device", {"Failed create npu instance on device 1"}},
    {"option-value", {"'allow_fp32' not in optional list"}},
    {"rank-config",
     {"CM_CHIEF_IP and RANK_TABLE_FILE", "RANK_SIZE and CM_WORK_SIZE", "You must specify X in distribution mode"}},
    {"unknown-option", {"Unrecognized graph engine option x"}},
    {"job-id-unset", {"can not find Environment variable : JOB_ID"}},
    {"infershape-null", {"The InferenceContext of node _SINK is null"}},
    {"cpu-fallback", {"Add fallback cpu", "Start fallback executing Add"}},
    {"geop-failed", {"GeOp1_0GEOP::::DoRunAsync Failed"}},
    {"aicpu-timeout", {"E30008"}},
    {"shuffle-timeout", {"Filling up shuffle buffer\nE30008"}},
    {"v1-control-flow", {"node a is v1 control operator"}},
    {"table-not-initialized", {"Table not initialized."}},
    {"variable-uninitialized", {"Error while reading resource variable v"}},
    {"hook-index", {"'NPUBroadcastHook' object has no attribute 'x'"}},
    {"horovod-leftover", {"NameError: name 'hvd' is not defined", "NameError: name 'env' is not defined"}},
    {"memory-optimizer-crash", {"memory_optimizer.cc:12] (core dumped)"}},
    {"rank-before-init", {"get rank id error", "Call hcom_bind_model failed"}},
    {"hccl-nic", {"ra rdev init failed, ret [-17]", "ra rdev init failed, ret[-17]"}},
    {"hccl-connect-timeout", {"EI0006"}},
    {"hccl-exec-timeout", {"EI0002", "hccl fftsplus task timeout occurred"}},
    {"rank-table", {"EI0004", "EI0014"}},
    {"previous-job", {"EJ0001", "E30003", "EL0005"}},
    {"device-id", {"EL0002", "ErrCode=107001"}},
    {"device-out-of-memory",
     {"EL0004", "EI0011", "runtime result = 207001", "ret: 0x32899", "malloc returned 207001",
      "halMemAlloc failed: size=1(bytes), drvRetCode=6, device_id=0",
      "aclrtMalloc failed: ACL_ERROR_RT_MEMORY_ALLOCATION",
      "Current memoffset 9 is greater than memory manager malloc max size 8"}},
    {"op-not-registered", {"E19010", "E13010", "E10501", "EZ0501"}},
    {"op-unsupported", {"EZ3002", "EZ3003"}},
    {"op-compile", {"E40021"}},
    {"invalid-argument", {"E10001", "E10003", "EE1001"}},
    {"aicore-exception",
     {"there is an aicore error", "there is an exception of aivec error", "there is an error of aicore, core id",
      "there is an fftsplus aivector error exception", "retCode=0x31, [vector core exception].", "error code is 507035",
      "runtime result = 507015"}},
    {"tensorflow-missing", {"No module named 'tensorflow'"}},
    {"job-id-missing", {"ValueError: Load job info failed, please check"}},
    {"hccl-link", {"EI0013", "ErrCode=507057"}},
    {"hccl-mismatch", {"EI0005"}},
    {"hccl-port", {"EJ0003"}},
    {"device-open", {"TsdOpen failed. devId=1", "runtime result = 507033.", "E39007"}},
    {"device-fault", {"error code:507054"}},
    {"host-out-of-memory",
     {"MemoryError", "numpy.core._exceptions._ArrayMemoryError: Unable to allocate",
      "Memory cgroup out of memory: Killed process 4", "slurmstepd-a: error: Exceeded job memory limit",
      "TERM_MEMLIMIT: job killed after reaching LSF memory usage limit.",
      "=>> PBS: job killed: vmem 9 exceeded limit 8", "LLVM ERROR: out of memory"}},
    {"disk-full", {"OSError: [Errno 28] No space left on device"}},
    {"loss-diverged", {"NanLossDuringTrainingError: NaN loss during training."}},
    {"loss-not-finite", {"loss: nan", "Loss = inf", "step 3 loss nan", "{'loss': nan}"}},
    {"aicore-timeout", {"ret=507014"}},
    {"aicpu-exception", {"ret[507018]"}},
    {"no-context", {"EE1001: Reason: the context is a null pointer.", "ErrCode=107002"}},
    {"task-failed", {"EE1002", "error code is 507011"}},
    {"compiler-left-behind", {"[ERROR] TBE Subprocess[a] raise error[], main process disappeared!"}},
    {"cleanup-exception", {"Exception ignored in: <function Session.__del__ at 0x1>"}},
    {"pip-conflict", {"ERROR: pip's dependency resolver does not currently take"}},
    {"graph-pass-skipped", {"10:00:00.1: E tensorflow/meta_optimizer.cc:533] layout failed: Invalid argument"}},
    {"no-gpu", {"10:00:00.1: E tensorflow/cuda_driver.cc:318] failed call to cuInit: UNKNOWN ERROR (303)"}},
    {"preload-ignored", {"ERROR: ld.so: object 'a.so' from LD_PRELOAD cannot be preloaded (no file): ignored."}},
    {"tensorflow-note", {"ERROR:tensorflow:==========", "1: E a.cc:1] Unknown attributes will be ignored."}},
    {"modelarts-upload", {"time=1 level=error msg=\"upload obs file err: exit status 1"}},
    {"modelarts-routine", {"[sidecar] stop outputs_handler_pid = 60 by signal SIGTERM"}},
    {"end-of-data", {"10:00:00.1: E a.cpp:1] Graph engine process graph 3 reach end of sequence"}},
    {"inner-error", {"E19999", "EZ9999[PID: 1]"}},
};

TEST(LogDoctor, FindsEverySignatureBehindALaunchersPrefix) {
    EXPECT_EQ(signatureExamples.size(),
              std::ranges::count_if(logSignatures(), [](const LogSignature& one) { return one.finding.isKnown; }));
    for (const auto& [id, lines] : signatureExamples) {
        for (const std::string& line : lines) {
            const LogDiagnosis diagnosis = diagnoseText("start\n[rank3]: " + line + "\nend\n");
            ASSERT_EQ(diagnosis.findings.size(), id == "shuffle-timeout" ? 2 : 1) << line;
            EXPECT_EQ(diagnosis.primary()->id, id);
            EXPECT_EQ(diagnosis.primary()->first.line.number, 2) << line;
            EXPECT_FALSE(diagnosis.primary()->first.matched.empty()) << line;
        }
    }
}

TEST(LogDoctor, IgnoresNearMisses) {
    for (const char* text :
         {"", "table not initialized", "No module named 'tensorflow_io'", "No module named 'attrdict'", "step 507015",
          "loss info", "halMemAlloc failed: drvRetCode=7", "0x7FE10001", "XE19999", "E199990",
          "You must specify a\nb in distribution mode", "error downloading [a]: unknown host",
          "libhdf5\n: cannot open shared"}) {
        EXPECT_EQ(diagnoseText(text).primary(), nullptr) << text;
    }
}

TEST(LogDoctor, ListsByLevelThenByLineAndCountsLines) {
    const LogDiagnosis diagnosis = diagnoseText(
        "Unrecognized graph engine option\nfallback cpu\nFailed open npu device\nEL0004 EL0004\nEI0006\nEL0004");
    EXPECT_THAT(logIds(diagnosis), ElementsAre("device-out-of-memory", "open-failed", "hccl-connect-timeout",
                                               "cpu-fallback", "unknown-option"));
    EXPECT_EQ(diagnosis.primary()->count, 2);
    EXPECT_EQ(diagnosis.lineCount, 6);
    EXPECT_EQ(diagnoseText("fallback cpu").assessment().verdict(), Verdict::Pass);
    EXPECT_EQ(firstLogFinding("Failed to import Python module: `np.float_` was removed").id, "numpy-too-new");
}

TEST(LogDoctor, BlamesTheShuffleBufferOnlyIfAFailureFollows) {
    EXPECT_THAT(logIdsOf("Filling up shuffle buffer\n"), IsEmpty());
    EXPECT_THAT(logIdsOf("E30008\nFilling up shuffle buffer\n"), ElementsAre("aicpu-timeout"));
    EXPECT_THAT(logIdsOf("E30008\nFilling up shuffle buffer\nE30008"), ElementsAre("aicpu-timeout", "shuffle-timeout"));
    EXPECT_THAT(logIdsOf("Filling up shuffle buffer\nGEOP::::DoRunAsync Failed"),
                ElementsAre("shuffle-timeout", "geop-failed"));
}

TEST(LogDoctor, NamesTheComponentOfAnyCode) {
    const LogDiagnosis diagnosis =
        diagnoseText("EK0203: a\nTitle(EL0004): b\nEQ1234[PID: 1] W21000: c\nEK0203: d\nEP0001 xEP0002: EP00033:\n");
    ASSERT_EQ(diagnosis.codes.size(), 4);
    EXPECT_EQ(diagnosis.codes[0].component.text(), "profiling");
    EXPECT_EQ(diagnosis.codes[0].count, 2);
    EXPECT_EQ(diagnosis.codes[1].signature, "device-out-of-memory");
    EXPECT_TRUE(diagnosis.codes[2].component.empty());
    EXPECT_EQ(diagnosis.codes[3].component.text(), "fusion engine");
    EXPECT_NE(diagnoseText("EK0203: a").assessment().verdict(), Verdict::Pass);
    EXPECT_THAT(toTerminalText(logBlocks(diagnoseText("EK0203: a"))), HasSubstr("EK0203 (profiling)"));

    std::string many;
    for (int code = 1000; code < 4000; ++code) {
        many += "EP" + std::to_string(code) + ": x\n";
    }
    EXPECT_EQ(diagnoseText(many).codes.size(), mostLogCodes);
    EXPECT_TRUE(diagnoseText(many).hasMoreCodes);
}

TEST(LogDoctor, QuotesTheLogsOwnWordsForTheRightFinding) {
    const LogDiagnosis diagnosis = diagnoseText(
        "GEOP::::DoRunAsync Failed\nEL0004: full\n[r1]  Possible Cause: Too big.\n  Solution: 1. Shrink.\n"
        "  2. Wait.\nE19999: Inner Error!\n\n  The model is absent.\n");
    ASSERT_EQ(diagnosis.findings.size(), 3);
    EXPECT_EQ(diagnosis.findings[0].first.possibleCause, "Too big.");
    EXPECT_EQ(diagnosis.findings[0].first.solution, "1. Shrink. 2. Wait.");
    EXPECT_EQ(diagnosis.findings[1].first.solution, "");
    EXPECT_EQ(diagnosis.findings[2].first.detail, "The model is absent.");
    EXPECT_EQ(firstLogFinding("EE1001: Bad argument. Reason: id is 9").first.detail, "id is 9");
}

TEST(LogDoctor, FitsTheRemedyToTheLine) {
    EXPECT_EQ(firstLogFinding("No module named 'attr'").command, "python3 -m pip install attrs");
    EXPECT_EQ(firstLogFinding("No module named 'sympy'").command, "python3 -m pip install sympy");
    EXPECT_EQ(firstLogFinding("ERROR: No matching distribution found for tensorflow-addons").id, "build-failed");
    EXPECT_THAT(firstLogFinding("No module named 'scipy'").cause.text(), HasSubstr("your script"));
    EXPECT_THAT(firstLogFinding("Table not initialized").remedy.text(), HasSubstr("tables_initializer"));
    EXPECT_THAT(firstLogFinding("Error while reading resource variable v").remedy.text(),
                HasSubstr("variables_initializer"));
    EXPECT_THAT(firstLogFinding("No module named 'te'").command, HasSubstr("set_env.sh"));
    EXPECT_THAT(firstLogFinding("Error: /a/$(b).so.1: cannot allocate memory in static TLS block").command,
                HasSubstr("LD_PRELOAD='/a/$(b).so.1'"));
    const std::string mismatch = ": Checksum was " + std::string(64, '0') + " but wanted 1";
    EXPECT_EQ(firstLogFinding("nsync/1.22.0.tar.gz" + mismatch).setupStep, "nsync-pin");
    EXPECT_THAT(firstLogFinding("zlib.tar.gz" + mismatch).remedy.text(), HasSubstr("Never change the expected hash"));
}

TEST(LogDoctor, ReadsEveryEncodingInPiecesOfAnySize) {
    const std::string text = "训练 😀\nEL0004: 内存不足\n  Solution: 重试\n";
    const Json wanted = logFedInPieces(text, text.size()).at("findings");
    EXPECT_EQ(wanted.at(0).at("solution"), "重试");
    for (const std::string& bytes :
         {convertText(text, "UTF-8", "UTF-16").value_or(""), convertText(text, "UTF-8", "UTF-32").value_or(""),
          "\xEF\xBB\xBF" + text, gzipBytes(text), gzipBytes(text.substr(0, 15)) + gzipBytes(text.substr(15)),
          std::string("训练 😀\r\nEL0004: 内存不足\r\n  Solution: 重试\r\n"),
          std::string("训练 😀\rEL0004: 内存不足\r  Solution: 重试\r")}) {
        EXPECT_EQ(logFedInPieces(bytes, 1).at("findings"), wanted);
        EXPECT_EQ(logFedInPieces(bytes, bytes.size()).at("findings"), wanted);
    }
    const std::string wide = convertText(repeatedLogText(text, 2000), "UTF-8", "UTF-16").value_or("");
    EXPECT_EQ(logFedInPieces(wide, 7), logFedInPieces(wide, wide.size()));
}

TEST(LogDoctor, ShowsLinesAsATerminalWould) {
    EXPECT_EQ(firstLogFinding("a\n10%\r20%\r\x1b[31m EL0004\x1b[0m: full\r30%\n").first.line.text, " EL0004: full");
    const LogFinding garbled = firstLogFinding(std::string("\xFF\x80\0\1\2 EL0004 \xC3", 14));
    EXPECT_TRUE(isUtf8(garbled.first.line.text));
    EXPECT_THAT(garbled.first.line.text, HasSubstr("EL0004"));
}

TEST(LogDoctor, SearchesAllOfALineThatIsCutAndCountsItOnce) {
    const std::size_t cut = mebibyte + mebibyte / 4;
    for (std::size_t before = cut - 24; before < cut + 2; before += 5) {
        const LogDiagnosis diagnosis =
            diagnoseText(std::string(before, '.') + "Table not initialized EK0001: " + std::string(2 * mebibyte, '.') +
                         "Table not initialized\nEI0006");
        ASSERT_THAT(logIds(diagnosis), ElementsAre("table-not-initialized", "hccl-connect-timeout"));
        EXPECT_EQ(diagnosis.findings[0].count, 1);
        EXPECT_EQ(diagnosis.codes.at(0).count, 1);
        EXPECT_THAT(diagnosis.findings[0].first.line.text, HasSubstr("initialized EK0001"));
        EXPECT_LT(diagnosis.findings[0].first.line.text.size(), 1000);
        EXPECT_EQ(diagnosis.findings[1].first.line.number, 2);
    }
    EXPECT_THAT(logIdsOf(repeatedLogText("xE19999 E19999x ", 200'000)), IsEmpty());
}

TEST(LogDoctor, GivesOneResultForAnyThreadCount) {
    const std::string text =
        repeatedLogText(repeatedLogText(std::string(99, '.') + "\n", 99) + "fallback cpu\n", 1800) +
        "EL0004: full\n Solution: none\n";
    const Json result = logFedInPieces(text, text.size());
    EXPECT_EQ(result.at("findings").at(0).at("line"), 180'001);
    EXPECT_EQ(result.at("findings").at(1).at("count"), 1800);
    const ThreadLimit limit(1);
    EXPECT_EQ(logFedInPieces(text, 65'521), result);
}

TEST(LogDoctor, OrdersFilesByTheirTimeStamps) {
    const Scratch scratch;
    scratch.write("a-plain.log", "EL0002\n");
    scratch.write("rank0/plog.log", "[ERROR] HCCL(1):2025-01-02-10:02:00.000.001 EI0006\nEL0004\n");
    const std::string first =
        scratch.write("rank1/out.log.gz", gzipBytes("2025-01-02 10:00:00,5 step\nTraceback\nEL0004\n"));
    const LogDiagnosis diagnosis = diagnoseLogs({scratch.path(), first});
    EXPECT_THAT(logIds(diagnosis), ElementsAre("device-out-of-memory", "device-id", "hccl-connect-timeout"));
    EXPECT_EQ(diagnosis.primary()->first.file, first);
    EXPECT_EQ(diagnosis.primary()->first.time, "2025-01-02 10:00:00.500000");
    EXPECT_EQ(diagnosis.primary()->fileCount, 2);
    EXPECT_EQ(diagnosis.fileCount, 3);
}

TEST(LogDoctor, NamesWhatItCouldNotReadHereAndOnAHost) {
    const Scratch scratch;
    const std::string folder = scratch.path("it's $(a) folder");
    const std::string packed = gzipBytes("EI0006\n");
    scratch.write("it's $(a) folder/cut.gz", packed.substr(0, packed.size() - 4));
    scratch.write("it's $(a) folder/logs.zip", zipBytes({{"a.log", "EL0004"}}));
    scratch.write("it's $(a) folder/new\nline", "fallback cpu");
    scratch.write("it's $(a) folder/weights", std::string(100, '\0') + "EL0004");
    std::filesystem::create_symlink("gone", folder + "/dangling.log");
    std::filesystem::create_directory_symlink(".", folder + "/loop");
    for (const LogDiagnosis& diagnosis : {diagnoseLogs({folder}), diagnoseHostLogs(*openHost({}), {folder})}) {
        EXPECT_THAT(logIds(diagnosis), ElementsAre("hccl-connect-timeout", "cpu-fallback"));
        std::map<std::string, bool> unread;
        for (const UnreadLog& file : diagnosis.unread) {
            unread[fileName(file.file)] = file.mayBeLog;
        }
        const std::map<std::string, bool> wanted = {
            {"cut.gz", true}, {"dangling.log", true}, {"logs.zip", true}, {"loop", false}, {"weights", false}};
        EXPECT_EQ(unread, wanted);
    }
    EXPECT_THAT(errorOf([&] { diagnoseLogs({folder + "/logs.zip"}); }), HasSubstr("Unpack it"));
    EXPECT_THAT(errorOf([&] { diagnoseLogs({folder + "/none"}); }), HasSubstr("no such file"));
    EXPECT_THAT(errorOf([&] { diagnoseHostLogs(*openHost({}), {folder + "/none"}); }), HasSubstr("no such file"));
    EXPECT_THAT(errorOf([] { diagnoseLogs({Scratch().path()}); }), HasSubstr("contains no file"));
}

TEST(LogDoctor, StopsWhenCancelled) {
    std::stop_source stop;
    stop.request_stop();
    EXPECT_THROW(diagnoseText("EL0004", {}, {.stop = stop.get_token()}), Cancelled);
}

TEST(LogDoctor, TellsLogsFromPredictionsAndProjects) {
    const Scratch scratch;
    EXPECT_TRUE(looksLikeLog(scratch.write("logs/plog/plog-1.log", "hello\n")));
    EXPECT_TRUE(looksLikeLog(scratch.write("logs/out.txt", "Traceback (most recent call last):\n")));
    EXPECT_TRUE(looksLikeLog(scratch.write("logs/old.gz", gzipBytes("EL0004: full\n"))));
    EXPECT_TRUE(looksLikeLog(scratch.path("logs")));
    EXPECT_FALSE(looksLikeLog(scratch.write("out/a.csv", "id,score\nEL0004,0.5\n")));
    EXPECT_FALSE(looksLikeLog(scratch.write("out/a.txt", "0.1 0.2\n1e-3 nan\n")));
    EXPECT_FALSE(looksLikeLog(scratch.write("out/a.log", "[0.1, 0.2]\n[0.3, 0.4]\n")));
    EXPECT_FALSE(looksLikeLog(scratch.path("out")));
    scratch.write("logs/train.py", "print('fallback cpu')\n");
    EXPECT_FALSE(looksLikeLog(scratch.path("logs")));
}

}  // namespace
}  // namespace npuwb::test

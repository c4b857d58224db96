#include <fmt/format.h>

#include <random>

#include "core/base/error.h"
#include "core/logs/report.h"
#include "core/report/document_text.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

std::string trainingSteps(int count) {
    std::string text;
    for (int step = 1; step <= count; ++step) {
        text += fmt::format("INFO:tensorflow:loss = 0.5, step = {}\n", step);
    }
    return text;
}

std::string tracebackTo(const std::string& exception) {
    return "Traceback (most recent call last):\n  File \"train.py\", line 3, in <module>\n    main()\n" + exception +
           "\n";
}

std::string cannErrorAt(const std::string& time, const std::string& text) {
    return "[ERROR] GE(42,python):2025-03-04-" + time + ".000.001 [a.cc:1] " + text + "\n";
}

/// "ID:LINE" of the first finding, or "fine".
std::string rootOfLog(const std::string& text) {
    const LogDiagnosis diagnosis = diagnoseText(text);
    return diagnosis.assessment().exitStatus() == ExitStatus::Fine
               ? "fine"
               : fmt::format("{}:{}", diagnosis.findings.at(0).id, diagnosis.findings.at(0).first.line.number);
}

/// Also checks that the order of the files does not matter.
std::string rootOfRanks(const std::string& first, const std::string& second) {
    const Scratch scratch;
    const std::vector<std::string> files = {scratch.write("a.log", first), scratch.write("b.log", second)};
    std::string root = diagnoseLogs(files).findings.at(0).id;
    EXPECT_EQ(diagnoseLogs({files[1], files[0]}).findings.at(0).id, root);
    return root;
}

const std::vector<std::pair<std::string, std::string>>& failureLines() {
    static const std::vector<std::pair<std::string, std::string>> lines = {
        {"killed", "Killed"},
        {"killed", " 40%|####  | 4/10 [00:04<00:06, 1.0it/s]Killed"},
        {"killed", "run.sh: line 7:  4242 Killed                  python3 train.py"},
        {"killed", "run.sh: 行 7:  4242 已杀死               python3 train.py"},
        {"killed", "mpirun noticed that process rank 1 with PID 0 on node a exited on signal 9 (Killed)."},
        {"crash", "Segmentation fault (core dumped)"},
        {"crash", "Thread 1 got SIGSEGV"},
        {"process-failed", "=== 1 failed in 2s ==="},
        {"crash", "Aborted"},
        {"crash", "Fatal Python error: Aborted"},
        {"crash", "free(): invalid pointer"},
        {"crash", "Process finished with exit code 139"},
        {"stopped", "Terminated"},
        {"stopped", "slurmstepd: error: *** JOB 7 ON a CANCELLED AT 2025-03-04T10:00:00 DUE TO TIME LIMIT ***"},
        {"build-failed", "FAILED: Build did NOT complete successfully"},
        {"build-failed", "a/b.cc:12:3: error: 'x' was not declared in this scope"},
        {"build-failed", "make[2]: *** [Makefile:3: all] Error 1"},
        {"build-failed", "  ERROR: Failed building wheel for grpcio"},
        {"build-failed", "E: Unable to locate package libhdf5-dev"},
        {"process-failed", "worker 3 exited with code 2"},
        {"framework-exception", "RuntimeError: no"},
        {"python-exception", "[1,0]<stderr>:ValueError: no"},
        {"python-exception", "SyntaxError: invalid syntax"},
        {"python-exception", "\x1b[0;31mNameError: name 'a' is not defined"},
        {"command-failed", "run.sh: line 3: python3.7: command not found"},
        {"command-failed", "python3: can't open file 'train.py': [Errno 2] No such file or directory"},
        {"command-failed", "train.py: error: unrecognized arguments: --a"},
        {"error-code", "EK0203: Profiling stopped"},
        {"error-line", "[ERROR] GE(1,a): something new"},
        {"error-line", "2025-03-04 10:00:00.100000: F tensorflow/a.cc:3] Check failed: a == b"},
        {"error-line", "E0304 10:00:00.100000 1401 train.py:3] no data"},
        {"error-line", "2025-03-04 10:00:00,100 - train - ERROR - no data"},
        {"error-line", "ERROR 2025-03-04 10:00:00 no data"},
        {"error-line", "[ERROR] the largest error: 0.5"},
        {"error-line", "ERROR: 404, not found"},
        {"error-line", "ERROR:root:no data"},
        {"error-line", "fatal: unable to access the repository"},
        {"error-line", "terminate called after throwing an instance of 'std::out_of_range'"},
        {"killed", "worker-1  | Killed"},
        {"killed", "zsh: killed     python3 train.py"},
        {"killed", "12/100 [=>..] - 3ms/stepKilled"},
        {"crash", "zsh: abort      python3 train.py"},
        {"crash", "cannot allocate memory for thread-local data: ABORT"},
        {"crash", "Inconsistency detected by ld.so: dl-tls.c: 493"},
        {"crash", "libgomp: Thread creation failed: Resource temporarily unavailable"},
        {"crash", "Process 1 exit with status code 134."},
        {"stopped", "=>> PBS: job killed: walltime 3620 exceeded limit 3600"},
        {"stopped", "TERM_RUNLIMIT: job killed after reaching LSF run time limit."},
        {"process-failed", "  exitcode  : 1 (pid: 42)"},
        {"python-exception", "worker-1  | ValueError: bad shape"},
        {"python-exception", "12/100 [=>..] - loss: 0.9123ValueError: bad shape"},
        {"command-failed", "nohup: failed to run command 'python9': No such file or directory"},
        {"command-failed", "/usr/bin/env: ‘python9’: No such file or directory"},
        {"command-failed", "taskset: failed to set pid 1's affinity: Invalid argument"},
        {"command-failed", "mpirun was unable to find the specified executable file, and therefore"},
        {"command-failed", "There are not enough slots available in the system to satisfy the 8"},
        {"command-failed", "python3: /lib64/libc.so.6: version `GLIBC_2.28' not found (required by python3)"},
        {"command-failed", "train: error: unrecognized arguments: --x"},
        {"stopped", "CPU time limit exceeded"},
        {"crash", "OMP: Error #15: Initializing libiomp5.so"},
        {"process-failed", "mpirun has exited due to process rank 1 with PID 42 on"},
        {"process-failed", "ORTE has lost communication with a remote daemon."},
        {"build-failed", "ResolvePackageNotFound:"},
        {"error-line", "node1: ERROR:tensorflow:x"},
        {"error-line", "rank 3: ERROR no data"},
        {"error-line", "Mar  4 10:00:01 host train[42]: ERROR no data"},
        {"error-line", "2025-03-04 10:00:00,123 train.py line 33 ERROR no data"},
        {"error-line", "[2025-03-04 10:00:00,123 train.py:33 ERROR] no data"},
        {"error-line", "12/100 [=>..] - loss: 0.9123ERROR:tensorflow:no data"},
        {"error-line", "12/100 [=>..] - loss: 0.9123F0304 10:00:00.123456 42 a.cc:12] bad state"},
        {"error-line", "2025-03-04 10:00:00.1: F gpu/cupti_tracer.cc:1415] Check failed: x"},
        {"error-line", "Error: 0.5 is not a valid count"},
    };
    return lines;
}

TEST(LogFailures, AreSeenWithoutASignature) {
    for (const auto& [id, line] : failureLines()) {
        EXPECT_EQ(rootOfLog("start\n" + line + "\n"), id + ":2") << line;
        EXPECT_EQ(rootOfLog("start\r\n" + line + "\r\n"), id + ":2") << line;
        EXPECT_FALSE(diagnoseText(line).findings.at(0).isKnown) << line;
    }
}

TEST(LogFailures, ATracebackIsShownAtItsException) {
    for (const char* exception : {"KeyError: 0", "StopIteration", "socket.timeout: timed out", "BadShard: part 3"}) {
        EXPECT_EQ(rootOfLog(tracebackTo(exception)), "python-exception:4") << exception;
    }
    EXPECT_EQ(rootOfLog("a w1 Traceback (most recent call last):\na w1   File \"a.py\"\na w1 KeyError: 'a'"),
              "python-exception:3");
    EXPECT_EQ(rootOfLog("RuntimeError: a\nFilling up shuffle buffer\n"), "framework-exception:1");
    EXPECT_EQ(rootOfLog(tracebackTo("")), "python-exception:1");
    EXPECT_EQ(rootOfLog(tracebackTo("KeyboardInterrupt")), "stopped:4");
    EXPECT_THAT(diagnoseText(tracebackTo("AttributeError: 'str' object has no attribute 'decode'")).primary()->command,
                HasSubstr("h5py"));
}

TEST(LogFailures, HealthyLogsRaiseNoAlarm) {
    const std::string cleanUp = "Exception ignored in: <function A.__del__ at 0x1>\n" + tracebackTo("TypeError: None");
    const std::string compiler =
        "Traceback (most recent call last):\n  File \"/a/tbe/common/repository_manager/route.py\", line 61, in a\n";
    for (const std::string& text : std::vector<std::string>{
             "MeanSquaredError: 0.023",
             "Error: 3.2%",
             "Error: 12.3 %",
             "error: 3.21 mm",
             "[Epoch 3] error: 0.123 loss 0.4",
             "Error: 0.123 (0.130)\tTime 0.2",
             "error: tf.Tensor(0.12, shape=(), dtype=float32)",
             "test: error: 0.12",
             "verbosity: ERROR",
             "loss1: MeanSquaredError",
             "bash: warning: setlocale: LC_ALL: cannot change locale (en_US.UTF-8): No such file or directory",
             "caused by: ['/x/libtensorflow_io_plugins.so: undefined symbol: _ZN10tensorflow8internal']",
             "Test error: 0.1, top-5 error: 0.02",
             "ERROR: 0.25, loss: 1",
             "log level: ERROR",
             "ERROR RATE 0.02",
             "request returned status 200",
             "[INFO] HCCL(1,a): notify wait timeout[1800]",
             "[WARNING] RUNTIME(1,a): no huge page, ret=207001",
             "stderrthreshold: fatal",
             "0 errors, 0 failed",
             "Process finished with exit code 0",
             "+ grep '[ERROR]' train.log",
             "   12 |   LOG(FATAL) << \"Segmentation fault\";",
             "make: [Makefile:3: clean] Error 1 (ignored)",
             "copying tensorflow/python/framework/errors_impl.py",
             "WARNING:tensorflow:Entity could not be transformed. Cause: AttributeError: module 'gast' has no 'Num'",
             "W a.cc:1] Error occurred when finalizing GeneratorDataset iterator: Cancelled",
             "ERROR: tensorflow 2.6.5 requires h5py~=3.1.0, but you have 3.7.0",
             cleanUp,
             compiler + "EOFError",
             "WARNING: No module named 'sympy'\n" + trainingSteps(30)}) {
        EXPECT_EQ(rootOfLog(text + "\n"), "fine") << text;
    }
    EXPECT_EQ(rootOfLog(cleanUp + tracebackTo("ValueError: a")), "python-exception:9");
    EXPECT_EQ(rootOfLog(compiler + "ValueError: a"), "python-exception:3");
    EXPECT_EQ(rootOfLog("main process disappeared!\n" + tracebackTo("EOFError: no input")), "python-exception:5");
}

TEST(LogFailures, AKnownErrorExplainsItsTracebackAndItsCrash) {
    const LogDiagnosis diagnosis =
        diagnoseText(tracebackTo("RuntimeError: sync failed") + "EL0004: full\n[ERROR] a\nAborted (core dumped)\n");
    ASSERT_EQ(diagnosis.findings.size(), 1);
    EXPECT_EQ(diagnosis.primary()->id, "device-out-of-memory");
    EXPECT_EQ(rootOfLog("GEOP::::DoRunAsync Failed\nAborted\n"), "geop-failed:1");
    EXPECT_EQ(rootOfLog("EE1001: Reason: new words\n TraceBack (most recent call last):\n TsdOpen failed.\n"),
              "device-open:3");
    EXPECT_EQ(rootOfLog(cannErrorAt("10:00:00", "a") + cannErrorAt("10:00:05", "EL0004")), "device-out-of-memory:2");
    EXPECT_EQ(rootOfLog(tracebackTo("KeyError: 1") + "\nDuring handling of the above exception, another:\n\n" +
                        tracebackTo("ImportError: No module named 'npu_bridge'")),
              "adapter-missing:11");
    EXPECT_EQ(rootOfLog("Killed\n" + tracebackTo("FileNotFoundError: result.txt")), "killed:1");
}

TEST(LogFailures, ATimeOutYieldsToTheRankThatFailed) {
    const std::string start = "2025-03-04 10:00:01.100000: I a.cc:1] start\n";
    const std::string report = "InternalError: GEOP::::DoRunAsync Failed\nEI0002: 2025-03-04-10:31:00.000.001 wait\n";
    for (const std::string& waiting : {report, start + "EI0002: wait\n", cannErrorAt("10:31:00", "EI0006")}) {
        EXPECT_EQ(rootOfRanks(waiting, start + tracebackTo("OSError: a")), "python-exception");
        EXPECT_EQ(rootOfRanks(waiting, tracebackTo("RuntimeError: a")), "framework-exception");
        EXPECT_EQ(rootOfRanks(waiting, "Killed\n"), "killed");
        EXPECT_EQ(rootOfRanks(waiting, cannErrorAt("10:01:00", "new")), "error-line");
        EXPECT_EQ(rootOfRanks(waiting, cannErrorAt("10:40:00", "EL0004")), "device-out-of-memory");
        EXPECT_THAT(rootOfRanks(waiting, start + "Terminated\n"), testing::StartsWith("hccl"));
    }
    EXPECT_EQ(rootOfRanks(report, cannErrorAt("10:30:59", "wait failed")), "hccl-exec-timeout");
    EXPECT_EQ(rootOfLog(tracebackTo("RuntimeError: a") + tracebackTo(report)), "framework-exception:4");
    EXPECT_EQ(rootOfLog(cannErrorAt("10:29:00", "port") + cannErrorAt("10:31:00", "EI0006")), "error-line:1");
    std::string oneStep;
    for (int rank = 0; rank < 15; ++rank) {
        oneStep += "step 7, loss 0.5\n";
    }
    EXPECT_EQ(rootOfLog(tracebackTo("OSError: a") + oneStep + report), "python-exception:4");
}

TEST(LogFailures, TimeDecidesAndNotThePlaceInAFile) {
    EXPECT_EQ(rootOfLog(cannErrorAt("10:05:00", "EZ3003") + cannErrorAt("10:01:00", "EL0004")),
              "device-out-of-memory:2");
    EXPECT_EQ(rootOfRanks("E0304 10:05:00.000001 1 a.py:1] EZ3003\n", cannErrorAt("10:01:00", "EL0004")),
              "device-out-of-memory");
    EXPECT_EQ(rootOfRanks("E0304 10:00:00.000001 1 a.py:1] EZ3003\n", cannErrorAt("10:01:00", "EL0004")),
              "op-unsupported");
    EXPECT_EQ(rootOfRanks(cannErrorAt("03:00:00", "EZ3003"), cannErrorAt("10:01:00", "EL0004")),
              "device-out-of-memory");
}

TEST(LogFailures, WhatTrainingOutlivedIsNotTheRootCause) {
    EXPECT_EQ(rootOfLog("EZ3003: a\n" + trainingSteps(20) + "Killed\n"), "killed:22");
    EXPECT_EQ(rootOfLog("[ERROR] a\n" + trainingSteps(20) + "EI0002: wait\n"), "hccl-exec-timeout:22");
    const LogDiagnosis twice = diagnoseText(tracebackTo("OSError: a") + trainingSteps(20) + tracebackTo("KeyError: b"));
    EXPECT_EQ(twice.primary()->first.line.text, "KeyError: b");
    EXPECT_EQ(twice.primary()->earlier.value_or(LogPlace()).line.text, "OSError: a");
    const std::string survived = "[ERROR] a\n" + trainingSteps(20);
    EXPECT_EQ(rootOfLog(survived + survived), "error-line:1");
    EXPECT_THAT(toTerminalText(logBlocks(diagnoseText(survived))), Not(HasSubstr("root cause")));
    for (const std::string& between : {std::string("Shuffle buffer filled.\n"), trainingSteps(1)}) {
        EXPECT_EQ(rootOfLog("Filling up shuffle buffer\n" + between + "GEOP::::DoRunAsync Failed"), "geop-failed:3");
    }
    EXPECT_EQ(rootOfLog("Filling up shuffle buffer\nGEOP::::DoRunAsync Failed\nEL0004:"), "device-out-of-memory:3");
}

std::string runStartAt(const std::string& time) {
    return "2025-03-" + time + ".100000: I a.cc:1] start\n";
}

TEST(LogFailures, AnEarlierJobDoesNotHideTheLastOne) {
    const std::string today = runStartAt("04 10:00:00") + trainingSteps(3);
    const std::string full = today + cannErrorAt("10:40:00", "EL0004");
    const std::string old = runStartAt("01 10:00:00") + tracebackTo("KeyError: a");
    EXPECT_EQ(rootOfRanks(old, full), "device-out-of-memory");
    EXPECT_EQ(rootOfLog(old + full), "device-out-of-memory:10");
    EXPECT_EQ(rootOfRanks(cannErrorAt("09:00:00", "EZ3003"), full), "device-out-of-memory");
    EXPECT_EQ(rootOfRanks(cannErrorAt("02:00:00", "EZ3003"), today + cannErrorAt("10:40:00", "EI0002")),
              "hccl-exec-timeout");
    // A long job, and a log that has no stamp before its time-out.
    const std::string waited = cannErrorAt("23:00:00", "EI0002");
    EXPECT_EQ(rootOfRanks(today + tracebackTo("KeyError: a"), today + waited), "python-exception");
    EXPECT_EQ(rootOfRanks(cannErrorAt("22:30:00", "EL0004"), trainingSteps(3) + runStartAt("04 22:59:00") + waited),
              "device-out-of-memory");
}

TEST(LogFailures, ARankThatWasEndedIsBlamedOnlyIfItCameFirst) {
    const std::string start = runStartAt("04 10:00:00");
    const std::string waiting = start + cannErrorAt("10:50:00", "EI0002");
    EXPECT_EQ(rootOfRanks(waiting, start + "*** JOB 4 ON a CANCELLED AT 2025-03-04T10:20:00 ***\n"), "stopped");
    EXPECT_EQ(rootOfRanks(waiting, start + "*** JOB 4 ON a CANCELLED AT 2025-03-04T10:50:02 ***\n"),
              "hccl-exec-timeout");
    EXPECT_EQ(rootOfRanks(waiting, start + tracebackTo("KeyboardInterrupt")), "stopped");
    EXPECT_EQ(rootOfRanks(start + "Killed\n", "Segmentation fault\n"), "crash");
    EXPECT_EQ(rootOfRanks("Killed\n", tracebackTo("KeyError: a")), "python-exception");
}

TEST(LogFailures, StartUpNoiseIsNotTheRootCause) {
    const std::string noise = "fatal: not a git repository\n";
    EXPECT_EQ(rootOfLog(noise + runStartAt("04 10:00:00") + "Segmentation fault\n"), "crash:3");
    EXPECT_EQ(rootOfLog(noise + trainingSteps(2) + tracebackTo("KeyError: a")), "python-exception:7");
    EXPECT_EQ(rootOfLog("terminate called recursively\nAborted\n"), "error-line:1");
}

TEST(LogFailures, StepsOfAnyFormOutliveAFailure) {
    std::string bar;
    std::string metrics;
    for (int step = 1; step <= 12; ++step) {
        bar += fmt::format("\r{}/500 [=>..] - loss: 0.5", step);
        metrics += fmt::format("step {} loss 0.4 Top1Error 0.3\n", step);
    }
    const std::string epoch = "500/500 [====] - 20s - loss: 0.8\n";
    const std::string handled = tracebackTo("OSError: no cache");
    for (const std::string& steps : {bar + "\n", metrics, "Epoch 1/5\n" + epoch + "Epoch 2/5\n" + epoch}) {
        EXPECT_THAT(rootOfLog(fmt::format("{}{}EL0004: full\n", handled, steps)), HasSubstr("device-out-of-memory"));
    }
    EXPECT_EQ(rootOfLog(handled + epoch + epoch + epoch + "EI0002: wait\n"), "python-exception:4");
    EXPECT_EQ(rootOfRanks(cannErrorAt("10:00:10", "EZ3003"), runStartAt("04 10:00:00") +
                                                                 "2025-03-04 10:49:30 step 9 loss 0.3\n" +
                                                                 cannErrorAt("10:55:00", "EL0004")),
              "device-out-of-memory");
}

TEST(LogFailures, RanksJoinedInOneFileAreToldApart) {
    const std::string rank = runStartAt("04 10:00:00") + trainingSteps(20);
    const std::string waiting = rank + cannErrorAt("10:50:00", "EI0002");
    EXPECT_EQ(rootOfLog(rank + cannErrorAt("10:20:00", "EL0004") + waiting), "device-out-of-memory:22");
    EXPECT_EQ(rootOfLog(waiting + rank + tracebackTo("KeyError: a")), "python-exception:47");
    EXPECT_EQ(rootOfLog(tracebackTo("KeyError: a") + "==> r1.log <==\n" + waiting), "python-exception:4");
}

TEST(LogFailures, AFailureAnywhereInAHealthyLogNeverPasses) {
    std::mt19937 random(17);
    const std::vector<std::string> healthy = {trainingSteps(12), "Shuffle buffer filled.\n",
                                              "[ERROR] TBE raise error[], main process disappeared!\n",
                                              "1: E a.cc:1] failed call to cuInit\n",
                                              "Exception ignored in: <function A.__del__>\n" + tracebackTo("OSError")};
    for (int round = 0; round < 200; ++round) {
        std::array<std::string, 2> halves;
        for (int part = 0; part < 6; ++part) {
            halves.at(random() % 2) += healthy[random() % healthy.size()];
        }
        ASSERT_EQ(rootOfLog(halves[0] + halves[1]), "fine");
        const std::string traceback = tracebackTo("ValueError: a");
        const std::string failure = round % 2 == 0 ? failureLines()[random() % failureLines().size()].second
                                                   : traceback.substr(0, 34 + random() % (traceback.size() - 34));
        const std::string text = halves[0] + failure + "\n" + halves[1];
        EXPECT_NE(rootOfLog(text), "fine") << text;
    }
}

TEST(LogFailures, ALogThatIsNotWholeNeverPasses) {
    const auto passes = [](const std::string& bytes) {
        try {
            return diagnoseText(bytes).assessment().exitStatus() == ExitStatus::Fine;
        } catch (const Error&) {
            return false;
        }
    };
    const std::string text = "can not find Environment variable : JOB_ID\n" + trainingSteps(600);
    const std::string packed = gzipBytes(text);
    ASSERT_TRUE(passes(text) && passes(packed));
    EXPECT_FALSE(passes(""));
    std::mt19937 random(17);
    for (int round = 0; round < 50; ++round) {
        EXPECT_FALSE(passes(packed.substr(0, 2 + random() % (packed.size() - 2))));
        std::string damaged = packed;
        damaged[10 + random() % (packed.size() - 20)] ^= '\x55';
        EXPECT_FALSE(passes(damaged));
        EXPECT_FALSE(passes(std::string(text).replace(random() % text.size(), 512, 512, '\0')));
    }
}

}  // namespace
}  // namespace npuwb::test

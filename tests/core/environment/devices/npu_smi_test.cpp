
#include "core/base/text_converter.h"
#include "core/environment/devices/report.h"
#include "core/report/document_text.h"
#include "tests/support/smi_fixtures.h"

namespace npuwb::test {
namespace {

using namespace std::chrono_literals;

Json parsedSmi(const std::string& text) {
    return toJson(parseNpuSmi(text));
}

std::string withEvery(std::string text, const std::string& old, const std::string& replacement) {
    for (std::size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + replacement.size())) {
        text.replace(at, old.size(), replacement);
    }
    return text;
}

DeviceReading smiReadingAt(std::chrono::seconds time, const std::string& text) {
    return {.source = Message::verbatim("npu-01"), .takenAt = ReadingTime() + time, .status = parseNpuSmi(text)};
}

TEST(NpuSmi, ReadsInferenceCardsAndLeavesNaMissing) {
    EXPECT_EQ(parsedSmi(smi::inference), Json::parse(R"({"version": "22.0.4", "driver_version": "22.0.3", "chips": [
        {"npu_id": 32896, "chip_id": 0, "device_id": 6, "phy_id": null, "name": "310", "health": "OK",
         "bus_id": "0000:2A:00.0", "power_w": null, "temperature_c": 44, "aicore_percent": 12,
         "memory_used_mb": 1800, "memory_total_mb": 21000, "hbm_used_mb": null, "hbm_total_mb": null},
        {"npu_id": 32896, "chip_id": 1, "device_id": 7, "phy_id": null, "name": "310", "health": "UNKNOWN",
         "bus_id": null, "power_w": null, "temperature_c": null, "aicore_percent": null,
         "memory_used_mb": null, "memory_total_mb": null, "hbm_used_mb": null, "hbm_total_mb": null}],
        "processes": null, "error": null, "incomplete": false})"));
    const DeviceStatus status = parseNpuSmi(smi::inference);
    EXPECT_EQ(describeMemory(status.chips.at(0)), "1.8 / 20.5 GB");
    EXPECT_EQ(status.chips.at(1).usedShare(), std::nullopt);
    EXPECT_EQ(status.chips.at(1).label(), "NPU 32896.1");
}

TEST(NpuSmi, PrefersHbmAndKeepsAnUnknownHealthWord) {
    const Chip chip = parseNpuSmi(smi::earlyTraining).chips.at(0);
    EXPECT_EQ(chip.memoryUsedMb, 410);
    EXPECT_EQ(chip.usedShare(), 0.5);
    EXPECT_EQ(chip.powerWatts, 71.5);
    EXPECT_EQ(healthWord(chip).text(), "Degraded");
    EXPECT_EQ(chip.healthTone(), Tone::Warning);
}

TEST(NpuSmi, ReadsPhysicalIdsAndProcessesOfContainers) {
    const DeviceStatus status = parseNpuSmi(smi::twoChipCard);
    ASSERT_EQ(status.chips.size(), 2);
    EXPECT_EQ(status.chips[1].physicalId, 7);
    EXPECT_EQ(status.chips[1].powerWatts, std::nullopt);
    EXPECT_EQ(status.chips[1].temperatureCelsius, 41);
    EXPECT_EQ(toJson(status).at("processes"), Json::parse(R"([
        {"npu_id": 3, "chip_id": 0, "pid": 7001, "name": "<b>train</b> a|b", "memory_mb": 45000, "container_pid": 12},
        {"npu_id": 3, "chip_id": 0, "pid": 7002, "name": null, "memory_mb": 110, "container_pid": null}])"));
    EXPECT_EQ(describeProcesses(status, status.chips[0]).text(), "<b>train</b> a|b, PID 7002");
    EXPECT_EQ(describeProcesses(status, status.chips[1]).text(), "No process listed");
    EXPECT_EQ(summariseChips(status).text.text(), "2 × Ascend910, 1 needs attention");
}

TEST(NpuSmi, ReadsTheLayoutWithoutChipIds) {
    const DeviceStatus status = parseNpuSmi(smi::separateName);
    const Chip& chip = status.chips.at(0);
    EXPECT_EQ(chip.name, "Ascend950DT");
    EXPECT_EQ(chip.chipId, std::nullopt);
    EXPECT_EQ(chip.aiCorePercent, 35);
    EXPECT_EQ(chip.hbmTotalMb, 98304);
    EXPECT_EQ(describeProcesses(status, chip).text(), "serve");
}

TEST(NpuSmi, GivesTheSameHoweverTheTextWasPasted) {
    for (const std::string& text :
         {smi::inference, smi::earlyTraining, smi::twoChipCard, smi::separateName, smi::trainingServer(8)}) {
        for (const std::string& pasted :
             {withEvery(text, "\n", "\r\n"), withEvery(text, "\n", "\r"), withEvery(text, "\n", "  \n\n\t  "),
              "> " + withEvery(text, "\n", "\n> > "), withEvery(text, " ", "\u00A0"), withEvery(text, " ", "&nbsp;"),
              withEvery(text, "|", "\x1b[1;32m|\x1b(B\x1b[m"), withEvery(withEvery(text, "    ", " "), "  ", " "),
              withEvery(text, " / ", "/"), withEvery(text, "  ", "\xA0 "), withEvery(text, "\n", "\n[12:00:01] "),
              text.substr(0, text.size() - 1),
              "\x1b]0;me@npu\a$ npu-smi info | tee 1 | cat\n```\n" + text + "```\n[me@npu ~]$ "}) {
            EXPECT_EQ(parsedSmi(pasted), parsedSmi(text)) << pasted;
            EXPECT_TRUE(looksLikeNpuSmi(pasted)) << pasted;
        }
        const Json headless = parsedSmi(text.substr(text.find("| NPU")));
        EXPECT_EQ(headless.at("chips"), parsedSmi(text).at("chips"));
        EXPECT_TRUE(headless.at("version").is_null());
    }
}

TEST(NpuSmi, NeverGivesAWrongFigureWhereverTheTextIsCut) {
    for (const std::string& text : {smi::inference, smi::twoChipCard, smi::separateName}) {
        const Json whole = parsedSmi(text).at("chips");
        for (std::size_t length = 0; length < text.size(); ++length) {
            const Json chips = parsedSmi(text.substr(0, length)).at("chips");
            for (std::size_t i = 0; i < chips.size(); ++i) {
                ASSERT_EQ(chips[i], whole.at(i)) << length;
            }
        }
    }
    for (const char* end : {"Alarm", "| 1     7", "536         |\n+====", "45000"}) {
        EXPECT_TRUE(parseNpuSmi(smi::twoChipCard.substr(0, smi::twoChipCard.find(end))).incomplete) << end;
    }
}

TEST(NpuSmi, DoesNotJoinTheHalvesOfTwoChips) {
    const DeviceStatus status = parseNpuSmi(withEvery(smi::twoChipCard, "| 0     6          | 0000:4D:00.0  |", ""));
    ASSERT_EQ(status.chips.size(), 1);
    EXPECT_EQ(status.chips[0].health, "Alarm");
    EXPECT_TRUE(status.incomplete);
}

TEST(NpuSmi, TakesTheLastTableThatHasAChip) {
    EXPECT_EQ(parsedSmi(smi::inference + smi::twoChipCard + smi::separateName.substr(0, 60)),
              parsedSmi(smi::twoChipCard));
    EXPECT_EQ(parsedSmi("dcmi module initialize failed. ret is -8005\n" + smi::inference), parsedSmi(smi::inference));
}

TEST(NpuSmi, NamesEachFailureAndItsRemedy) {
    const auto check = [](const std::string& text, const char* json, const char* remedy) {
        const DeviceReading reading = readingFromText("DrvMngGetConsoleLogLevel failed.\n" + text, {});
        EXPECT_EQ(toJson(reading.status).at("error"), Json::parse(json));
        EXPECT_THAT(explainNoChips(reading).text(), HasSubstr(remedy));
        EXPECT_TRUE(hasProblem(reading));
        EXPECT_TRUE(looksLikeNpuSmi(text));
    };
    check("dcmi module initialize failed. ret is -8010", R"({"kind": "dcmi-init", "code": -8010})", "davinci_manager");
    check("dcmi model initialized failed, because the device is used. ret is -8020",
          R"({"kind": "device-in-use", "code": -8020})", "Another container");
    check("npu-smi: error while loading shared libraries: libdrv.so: cannot open shared object file",
          R"({"kind": "missing-library", "library": "libdrv.so"})", "LD_LIBRARY_PATH");
}

TEST(NpuSmi, LeavesOtherTextsAlone) {
    const std::string table = "| GPU Name | Bus-Id | Util |\n| 0 T4 | 0000:00:1E.0 | 0 |\n";
    EXPECT_THAT(errorOf([&] { readingFromText(table, Message::verbatim("gpu.txt")); }),
                HasSubstr("gpu.txt: it contains no table"));
    EXPECT_FALSE(looksLikeNpuSmi(table));
    EXPECT_FALSE(looksLikeNpuSmi("python: error while loading shared libraries: libhccl.so: cannot open"));
    EXPECT_FALSE(looksLikeNpuSmi(withEvery(std::string(50, '\n'), "\n", "step\n") + smi::inference));
    EXPECT_EQ(readingFromText("bash: npu-smi: command not found", {}).outcome, SmiOutcome::NotInstalled);
}

TEST(NpuSmi, ReadsFilesInOtherEncodings) {
    const Scratch scratch;
    for (const char* encoding : {"UTF-16", "GB18030"}) {
        const std::string bytes = convertText("[用户@主机]$\n" + smi::inference, "UTF-8", encoding).value_or("");
        EXPECT_EQ(toJson(readingFromFile(scratch.write("smi.txt", bytes)).status), parsedSmi(smi::inference));
    }
}

TEST(DeviceHistory, KeepsTheLastChipsThroughAFailureAndMarksTheGap) {
    DeviceHistory history;
    history.add(smiReadingAt(0s, smi::trainingServer(1, 10)));
    history.add(smiReadingAt(2s, smi::trainingServer(1, 20)));
    history.add(smiReadingAt(4s, "dcmi module initialize failed. ret is -8005"));
    EXPECT_TRUE(history.isStale());
    EXPECT_THAT(toTerminalText(deviceBlocks(history)),
                AllOf(HasSubstr("out of date"), HasSubstr("-8005"), HasSubstr("910B2")));
    history.addFault(msg("Sample"));
    EXPECT_EQ(history.nextDelay(2s), 4s);

    history.add(smiReadingAt(9s, smi::trainingServer(1, 30)));
    EXPECT_FALSE(history.isStale());
    EXPECT_EQ(history.nextDelay(2s), 2s);
    const ChipTrace& trace = history.traceOf(Chip());
    ASSERT_EQ(trace.size(), 3);
    EXPECT_FALSE(trace[1].followsGap);
    EXPECT_TRUE(trace[2].followsGap);
    EXPECT_EQ(trace[2].loadPercent, 30);
    EXPECT_EQ(trace[2].memoryPercent, 50);
}

TEST(DeviceHistory, ForgetsWhatIsOlderThanItsSpan) {
    DeviceHistory history;
    for (int minute = 0; minute < 40; ++minute) {
        history.add(smiReadingAt(minute * 60s, smi::trainingServer(2)));
    }
    EXPECT_EQ(history.traceOf(Chip()).size(), 16);
    EXPECT_EQ(historyTable(history).rows.size(), 32);
}

TEST(DeviceReport, GivesTheAgeOrSaysThatItIsUnknown) {
    EXPECT_EQ(describeAge(smiReadingAt(0s, ""), ReadingTime() + 7s).text(), "npu-01, read 7 s ago");
    EXPECT_EQ(describeAge(smiReadingAt(0s, ""), ReadingTime() + 3h).text(), "npu-01, read 3 h ago");
    EXPECT_EQ(describeAge(readingFromText(smi::inference, msg("Pasted text")), {}).text(), "Pasted text, time unknown");
}

TEST(DeviceReport, LabelsTheSampleEvenInACopy) {
    const DeviceReading sample = readingFromFile(std::string(sampleDevicesPath));
    EXPECT_EQ(sample.status.chips.size(), 8);
    EXPECT_EQ(readingFromText(sample.text, {}).origin, ReadingOrigin::Sample);
    EXPECT_THAT(deviceDocument(sampleDeviceHistory()).stamp.text(), HasSubstr("not from an NPU"));
}

}  // namespace
}  // namespace npuwb::test

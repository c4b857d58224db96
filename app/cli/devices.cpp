
#include <iostream>
#include <thread>

#include "app/cli/subcommand.h"
#include "core/base/limits.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/environment/commands.h"
#include "core/environment/devices/report.h"
#include "core/host/host.h"

namespace npuwb::cli {
namespace {

struct DevicesArguments {
    DevicesCommand typed;
    OutputPaths outputs;
    bool watches = false;
    std::optional<std::string> interval;
    std::optional<std::size_t> count;
};

std::chrono::milliseconds watchInterval(const std::optional<std::string>& text) {
    if (!text) {
        return usualDeviceInterval;
    }
    const double seconds = parseNumber(*text).value_or(0);
    if (seconds >= 0.1 && seconds <= 86400) {
        return std::chrono::round<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
    }
    throw Error(msg("{} is not an interval. Give --interval a number of seconds from 0.1 to 86400.", inQuotes(*text)));
}

void requireOneDeviceSource(const DevicesArguments& arguments) {
    const DevicesCommand& typed = arguments.typed;
    const bool isFile = !typed.from.empty() || typed.isSample;
    if ((!typed.from.empty() && typed.isSample) || (isFile && typed.host != HostSpec())) {
        throw Error(msg("Give only one of --from, --sample and a host."));
    }
    if (arguments.watches && (isFile || typed.host.isSnapshot())) {
        throw Error(msg(
            "--watch needs a live host, because a file contains only one reading. Leave out --watch, or give --host."));
    }
    if (!arguments.watches && (arguments.interval || arguments.count)) {
        throw Error(msg("--interval and --count need --watch. Add --watch, or leave them out."));
    }
    if (arguments.watches && arguments.outputs.pdf) {
        throw Error(msg("A PDF shows only one reading. Leave out --watch or --pdf."));
    }
}

/// Stops reading just past the size limit of `readingFromBytes`, which then refuses the text.
Bytes pipedSmiText(std::istream& stream, const std::string& name) {
    std::string text;
    std::string block(mebibyte / 16, '\0');
    while (stream && text.size() <= mostSmiBytes) {
        stream.read(block.data(), static_cast<std::streamsize>(block.size()));
        text.append(block, 0, static_cast<std::size_t>(stream.gcount()));
    }
    return bytesInMemory(name, std::move(text));
}

DeviceReading readDevicesOnce(const DevicesCommand& typed, const Console& console) {
    const Job& job = console.job();
    if (typed.isSample) {
        return readingFromFile(std::string(sampleDevicesPath), job);
    }
    if (typed.from.empty()) {
        return readDevices(*openHost(console.hostFor(typed.host)), job);
    }
    return typed.from == "-" ? readingFromBytes(pipedSmiText(std::cin, msg("Standard input").text()), job)
                             : readingFromFile(typed.from, job);
}

ExitStatus watchDevices(const DevicesArguments& arguments, Console& console) {
    const std::chrono::milliseconds interval = watchInterval(arguments.interval);
    const std::shared_ptr<Host> host = openHost(arguments.typed.host);
    DeviceHistory history;
    for (std::size_t done = 0; done != arguments.count; ++done) {
        if (done > 0) {
            std::this_thread::sleep_for(history.nextDelay(interval));
        }
        try {
            history.add(readDevices(*host, console.job().silent()));
        } catch (const HostError& error) {
            // A host that never answered is most likely misspelt.
            if (done == 0 || !mayPassUnaided(error.fault())) {
                throw;
            }
            history.addFault(error.message());
        }
        console.wantsJson() ? console.printJsonLine(toJson(history)) : console.redraw(deviceBlocks(history));
    }
    return assessDevices(history).exitStatus();
}

ExitStatus runDevices(const DevicesArguments& arguments, Console& console) {
    requireOneDeviceSource(arguments);
    if (arguments.watches) {
        console.refuseProject(msg("A project stores only one reading. Leave out --watch or --project."));
        return watchDevices(arguments, console);
    }
    console.claimOutputs(arguments.outputs, pathsOf(arguments.typed));
    const DeviceReading reading = readDevicesOnce(arguments.typed, console);
    if (const std::optional<ProjectEntry> entry = devicesEntry(reading)) {
        console.recordAtEnd(*entry);
    } else if (console.project()) {
        console.remark(msg("Nothing is recorded: a project keeps only the status of real chips."));
    }
    DeviceHistory history;
    history.add(reading);
    const ExitStatus status = console.finish({.assessment = assessDevices(history),
                                              .json = [&] { return toJson(history); },
                                              .text = [&] { return deviceBlocks(history); },
                                              .report = [&] { return deviceDocument(history); }});
    if (!console.wantsJson() && reading.outcome == SmiOutcome::NotInstalled) {
        console.remark(msg("Try --host NAME, --from FILE with the output of npu-smi info, or --sample."));
    }
    return status;
}

}  // namespace

Subcommand devicesSubcommand() {
    const auto arguments = std::make_shared<DevicesArguments>();
    return {.name = DevicesCommand::command,
            .summary = msg("Show the chips of a host: health, load, memory and processes"),
            .examples =
                "  npuwb devices --host npu-01 --watch\n"
                "  npu-smi info | npuwb devices --from - --json\n"
                "  npuwb devices --sample\n",
            .options = optionsOf(arguments->typed) +
                       Options{{"--watch", &arguments->watches, "", msg("Repeat the reading until you press Ctrl+C")},
                               {"--interval", &arguments->interval, "S",
                                msg("With --watch, the seconds between readings; 2 by default")},
                               {"--count", fromOneUp(&arguments->count), "N",
                                msg("With --watch, stop after this many readings")},
                               arguments->outputs.pdfOption()},
            .run = [arguments](Console& console) { return runDevices(*arguments, console); }};
}

}  // namespace npuwb::cli

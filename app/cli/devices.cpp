#include <nlohmann/json.hpp>

#include <iostream>
#include <thread>

#include "app/cli/host_options.h"
#include "core/base/limits.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/environment/device_report.h"

namespace npuwb::cli {
namespace {

struct DevicesArguments {
    std::optional<std::string> from;
    std::optional<std::string> interval;
    std::optional<std::string> count;
    std::optional<std::string> pdf;
    bool watch = false;
    bool sample = false;
    HostOptions host;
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

std::uint64_t watchCount(const std::optional<std::string>& text) {
    if (!text) {
        return std::numeric_limits<std::uint64_t>::max();
    }
    if (text->empty() || !isAllDigits(*text) || text->size() > 18 || std::stoull(*text) == 0) {
        throw Error(msg("{} is not a count. Give --count a whole number from 1 up.", inQuotes(*text)));
    }
    return std::stoull(*text);
}

void requireOneDeviceSource(const DevicesArguments& arguments) {
    if ((arguments.from && arguments.sample) || ((arguments.from || arguments.sample) && arguments.host.isGiven())) {
        throw Error(msg("Give only one of --from, --sample and a host."));
    }
    if (arguments.watch && (arguments.from || arguments.sample || arguments.host.spec().isSnapshot())) {
        throw Error(msg("--watch needs a live host; a file holds one reading. Leave out --watch, or give --host."));
    }
    if (!arguments.watch && (arguments.interval || arguments.count)) {
        throw Error(msg("--interval and --count go with --watch. Add it, or leave them out."));
    }
    if (arguments.watch && arguments.pdf) {
        throw Error(msg("A PDF holds one reading. Leave out --watch or --pdf."));
    }
}

/// Stops a little past the limit of `readingFromBytes`, which then refuses it.
Bytes pipedSmiText(std::istream& stream, const std::string& name) {
    std::string text;
    std::string block(mebibyte / 16, '\0');
    while (stream && text.size() <= mostSmiBytes) {
        stream.read(block.data(), static_cast<std::streamsize>(block.size()));
        text.append(block, 0, static_cast<std::size_t>(stream.gcount()));
    }
    return bytesInMemory(name, std::move(text));
}

DeviceReading readDevicesOnce(const DevicesArguments& arguments, const Job& job) {
    if (arguments.sample) {
        return readingFromFile(std::string(sampleDevicesPath), job);
    }
    if (!arguments.from) {
        return readDevices(*openHost(arguments.host.spec()), job);
    }
    return *arguments.from == "-" ? readingFromBytes(pipedSmiText(std::cin, msg("Standard input").text()), job)
                                  : readingFromFile(*arguments.from, job);
}

ExitStatus exitStatusOfDevices(const DeviceHistory& history) {
    const std::optional<DeviceReading>& reading = history.latest();
    return !reading || history.isStale() || hasProblem(*reading) ? ExitStatus::ProblemFound : ExitStatus::Fine;
}

ExitStatus watchDevices(const DevicesArguments& arguments, Console& console) {
    const std::chrono::milliseconds interval = watchInterval(arguments.interval);
    const std::uint64_t count = watchCount(arguments.count);
    const std::shared_ptr<Host> host = openHost(arguments.host.spec());
    DeviceHistory history;
    for (std::uint64_t done = 0; done < count; ++done) {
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
    return exitStatusOfDevices(history);
}

ExitStatus runDevices(const DevicesArguments& arguments, Console& console) {
    requireOneDeviceSource(arguments);
    if (arguments.watch) {
        return watchDevices(arguments, console);
    }
    const auto pdf = console.claimPdf(arguments.pdf, arguments.host.withFiles({arguments.from.value_or("")}));
    const DeviceReading reading = readDevicesOnce(arguments, console.job());
    DeviceHistory history;
    history.add(reading);
    console.wantsJson() ? console.printJson(toJson(history)) : console.print(deviceBlocks(history));
    if (pdf) {
        console.savePdf(deviceDocument(history), *pdf);
    }
    if (!console.wantsJson() && reading.outcome == SmiOutcome::NotInstalled) {
        console.remark(msg("Try --host NAME, --from FILE with the output of npu-smi info, or --sample."));
    }
    return exitStatusOfDevices(history);
}

}  // namespace

Subcommand devicesSubcommand() {
    const auto arguments = std::make_shared<DevicesArguments>();
    return {.name = "devices",
            .summary = msg("Show the chips of a host: health, load, memory and processes"),
            .examples =
                "  npuwb devices --host npu-01 --watch\n"
                "  npu-smi info | npuwb devices --from - --json\n"
                "  npuwb devices --sample\n",
            .options = arguments->host.after(
                {{"--from", &arguments->from, "FILE", msg("Read saved output of npu-smi info; - is standard input")},
                 {"--sample", &arguments->sample, "", msg("Show a made-up host with eight chips")},
                 {"--watch", &arguments->watch, "", msg("Read again and again, until Ctrl+C")},
                 {"--interval", &arguments->interval, "S", msg("Seconds between readings; 2 by default")},
                 {"--count", &arguments->count, "N", msg("Stop watching after this many readings")},
                 {"--pdf", &arguments->pdf, "FILE", msg("Also save the reading as a PDF")}}),
            .run = [arguments](Console& console) { return runDevices(*arguments, console); }};
}

}  // namespace npuwb::cli

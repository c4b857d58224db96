#include "core/environment/devices/reading.h"

#include "core/base/resources.h"
#include "core/base/strings.h"
#include "core/base/text_converter.h"
#include "core/environment/requirements.h"
#include "core/environment/snapshot.h"
#include "core/io/text_decoding.h"

namespace npuwb {
namespace {

DeviceReading readingOfSnapshot(const std::string& path) {
    DeviceReading reading = loadSnapshot(path).devices;
    if (reading.origin != ReadingOrigin::Sample) {
        reading.origin = ReadingOrigin::Snapshot;
    }
    return reading;
}

void requireSmiSize(const std::string& name, std::uint64_t size) {
    if (size > mostSmiBytes) {
        throw Error::in(name, msg("it is over 16 MiB, the limit for the output of npu-smi info. Run that command once, "
                                  "and save its output to a separate file."));
    }
}

Message explainSmiFailure(const SmiFailure& failure) {
    if (failure.library) {
        return msg(
            "npu-smi cannot load {}. Add the driver's lib64, lib64/common and lib64/driver folders to "
            "LD_LIBRARY_PATH; in a container, mount /usr/local/Ascend/driver.",
            *failure.library);
    }
    const Message code = failure.code ? toArgument(*failure.code) : msg("unknown");
    if (failure.kind == "device-in-use") {
        return msg(
            "Another container is using the device (code {}). Stop that container, or start this one with devices that "
            "are free.",
            code);
    }
    return msg(
        "npu-smi cannot reach the driver (code {}). Check that the driver is loaded and that your user may "
        "open /dev/davinci_manager; a container also needs that device, /dev/devmm_svm and /dev/hisi_hdc.",
        code);
}

}  // namespace

DeviceReading readDevices(Host& host, const Job& job, std::optional<std::chrono::seconds> timeLimit) {
    if (host.spec().isSnapshot()) {
        return readingOfSnapshot(host.spec().snapshot);
    }
    const CommandResult done = host.run({.script = std::string(resource("probes/npu_smi.sh")),
                                         .timeLimit = timeLimit.value_or(requirements().probeLimit)},
                                        job);
    DeviceReading reading{.source = hostLabel(host.spec()), .takenAt = std::chrono::system_clock::now()};
    // Login scripts may print before the probe does.
    constexpr std::string_view marker = "\nnpuwb-smi=";
    const std::size_t at = done.output.find(marker);
    if (at != std::string::npos) {
        const std::size_t begin = at + marker.size();
        const std::size_t end = std::min(done.output.find('\n', begin), done.output.size());
        reading.program = trimmed(std::string_view(done.output).substr(begin, end - begin));
        reading.text = done.output.substr(std::min(end + 1, done.output.size()), mostSmiBytes);
    } else {
        reading.text = done.errors;
    }
    if (done.timedOut) {
        reading.outcome = SmiOutcome::TimedOut;
    } else if (at != std::string::npos && reading.program.empty()) {
        reading.outcome = SmiOutcome::NotInstalled;
    }
    reading.status = parseNpuSmi(reading.text);
    return reading;
}

DeviceReading readingFromText(const std::string& text, const Message& source) {
    requireSmiSize(source.text(), text.size());
    DeviceReading reading{.origin = ReadingOrigin::Text, .source = source, .text = text, .status = parseNpuSmi(text)};
    if (contains(text, sampleMark)) {
        reading.origin = ReadingOrigin::Sample;
        reading.source = msg("Sample");
    }
    const DeviceStatus& status = reading.status;
    if (status.version || status.error || status.incomplete || !status.chips.empty()) {
        return reading;
    }
    if (contains(text, "npu-smi: command not found") || contains(text, "npu-smi: not found") ||
        contains(text, "npu-smi: 未找到命令") || contains(text, "npu-smi：未找到命令") ||
        contains(text, convertText("未找到命令", "UTF-8", "GBK").value_or("未找到命令"))) {
        reading.outcome = SmiOutcome::NotInstalled;
        return reading;
    }
    throw Error(msg("{}: it contains no table of npu-smi info. Copy the command's whole output, with the header rows.",
                    source));
}

DeviceReading readingFromBytes(const Bytes& file, const Job& job) {
    requireSmiSize(file->name(), file->size());
    const Bytes text = decodeText(file, job);
    if (!text) {
        throw Error::in(file->name(), joinMessages({msg("it is not text, so it contains no table of npu-smi info."),
                                                    encodingAdvice()}));
    }
    return readingFromText(text->slice(0, text->size()), Message::verbatim(file->name()));
}

DeviceReading readingFromFile(const std::string& path, const Job& job) {
    const Bytes file = openFile(path);
    if (isSnapshotFile(file)) {
        return readingOfSnapshot(path);
    }
    return readingFromBytes(file, job);
}

bool mayPassUnaided(HostFault fault) {
    return fault != HostFault::PasswordNeeded && fault != HostFault::UnknownHostKey &&
           fault != HostFault::ChangedHostKey;
}

bool hasProblem(const DeviceReading& reading) {
    const std::vector<Chip>& chips = reading.status.chips;
    if (chips.empty()) {
        return reading.outcome != SmiOutcome::NotInstalled;
    }
    return reading.status.error ||
           std::ranges::any_of(chips, [](const Chip& chip) { return chip.healthTone() == Tone::Bad; });
}

Message explainNoChips(const DeviceReading& reading) {
    const DeviceStatus& status = reading.status;
    if (!status.chips.empty()) {
        return {};
    }
    if (reading.outcome == SmiOutcome::NotInstalled) {
        return msg(
            "npu-smi, which comes with the Ascend driver, is not installed. Choose the host that has "
            "the NPU; in a container, mount npu-smi and the driver.");
    }
    if (reading.outcome == SmiOutcome::TimedOut) {
        return msg(
            "npu-smi did not answer in time. A chip may be resetting, or the driver may be stuck. Try again, and if "
            "that fails, ask the administrator to look at dmesg.");
    }
    if (status.error) {
        return explainSmiFailure(*status.error);
    }
    if (status.incomplete || reading.origin == ReadingOrigin::Text) {
        return msg("The text has no complete entry for any chip. Copy the whole output of npu-smi info.");
    }
    if (status.version) {
        return msg(
            "npu-smi lists no chip. In a container, pass a device such as /dev/davinci0; on a host, ask the "
            "administrator whether the driver found the cards.");
    }
    if (trimmed(reading.text).empty()) {
        return msg("npu-smi printed nothing. Run npu-smi info on the host to see why.");
    }
    return msg("npu-smi printed {} instead of a table. Run npu-smi info on the host to see the whole output.",
               inQuotes(trimmed(reading.text)));
}

}  // namespace npuwb

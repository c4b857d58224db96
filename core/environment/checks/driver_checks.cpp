#include <fmt/format.h>

#include "core/base/strings.h"
#include "core/environment/checks/checks.h"

namespace npuwb {
namespace {

using enum CheckStatus;

VersionFile driverRelease(const CheckContext& context) {
    return parseVersionFile(context.probe("system").value("driver_info"));
}

std::string driverFolder(const CheckContext& context) {
    const std::string found = context.probe("system").value("driver");
    return found.empty() ? "/usr/local/Ascend/driver" : found;
}

void judgeDriverVersion(const CheckContext& context, Check& check) {
    check.needed = msg("A readable version");
    std::string version = driverRelease(context).version;
    if (version.empty()) {
        version = context.facts.devices.status.driverVersion.value_or("");
    }
    const std::string firmware = parseVersionFile(context.probe("system").value("firmware_info")).version;
    check.found = firmware.empty() ? Message::verbatim(version) : msg("{}, firmware {}", version, firmware);
    if (version.empty()) {
        check.found = msg("Not readable");
        flag(check, Warn, msg("Install the driver. In a container, mount its version.info."),
             "cat " + shellWord(driverFolder(context) + "/version.info"));
    }
}

void judgeDriverLibraries(const CheckContext& context, Check& check) {
    check.needed = msg("libascend_hal.so on the loader's path");
    // The toolkit has a copy to link against, which reaches no device and hides the real one.
    const std::string library = context.probe("loaded").value("hal");
    const bool isStub = contains(library, "/stub/") || contains(library, "/devlib/");
    check.found = library.empty() ? msg("Not found")
                  : isStub        ? msg("The toolkit's stub comes first: {}", library)
                                  : Message::verbatim(library);
    if (library.empty() || isStub) {
        flag(check, Fail,
             msg("Put the driver's library folders first on the loader's path. In a container, mount them too."),
             fmt::format("export LD_LIBRARY_PATH={0}/lib64:{0}/lib64/common:{0}/lib64/driver:$LD_LIBRARY_PATH",
                         shellWord(driverFolder(context))));
    }
}

/// Gives "V100R001C20" for "V100R001C20SPC001B251". Release trains cannot be sorted: C10 came after C25.
std::string releaseTrain(const VersionFile& release) {
    constexpr std::size_t length = 11;
    const std::string& inner = release.innerVersion;
    return inner.starts_with('V') && inner.size() >= length ? inner.substr(0, length) : "";
}

void judgeDriverMatch(const CheckContext& context, Check& check) {
    check.needed = msg("The driver or CANN lists the other as compatible");
    const VersionFile driver = driverRelease(context);
    const VersionFile cann = context.cann ? context.cann->release : VersionFile();
    const std::string driverTrain = releaseTrain(driver);
    const std::string cannTrain = releaseTrain(cann);
    if (driverTrain.empty() || cannTrain.empty()) {
        skip(check, driverTrain.empty() ? msg("Not checked: the driver's inner version is not readable")
                                        : msg("Not checked: CANN's inner version is not readable"));
        return;
    }
    check.found = msg("Driver {}, CANN {}", driverTrain, cannTrain);
    if (driverTrain != cannTrain && !isAmong(driverTrain, cann.compatible) && !isAmong(cannTrain, driver.compatible)) {
        flag(check, Warn,
             msg("Look up driver {} in the release notes of CANN {}, and upgrade the driver if it is not listed.",
                 driver.version, cann.version));
    }
}

}  // namespace

CheckGroup driverChecks() {
    return {msg("Driver"),
            {{"driver-version", msg("Driver version"), "cann", judgeDriverVersion},
             {"driver-libs", msg("Driver libraries"), "cann", judgeDriverLibraries},
             {"driver-cann-match", msg("Driver matches CANN"), "cann", judgeDriverMatch}}};
}

}  // namespace npuwb

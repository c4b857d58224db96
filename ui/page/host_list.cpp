#include "ui/page/host_list.h"

#include <QSettings>

#include "core/io/files.h"
#include "core/io/json_file.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

std::optional<HostSpec> readStoredHost(const QVariant& stored) {
    try {
        HostSpec spec = fromJson<HostSpec>(parseJson(*bytesInMemory("settings", stored.toString().toStdString())));
        requireValid(spec);
        return spec;
    } catch (const std::exception&) {
        // A damaged entry must not keep the window from opening.
        return std::nullopt;
    }
}

}  // namespace

bool isSameMachine(const HostSpec& first, const HostSpec& second) {
    return first.ssh == second.ssh && first.sshConfig == second.sshConfig && first.prefix == second.prefix &&
           first.snapshot == second.snapshot;
}

HostList::HostList(QSettings& settings) : settings_(settings) {
    restore();
}

void HostList::restore() {
    std::optional<HostSpec> last;
    for (int i = 0, count = settings_.beginReadArray("hosts"); i < count; ++i) {
        settings_.setArrayIndex(i);
        if (const std::optional<HostSpec> spec = readStoredHost(settings_.value("spec"))) {
            list(*spec);
            if (settings_.value("chosen").toBool() && (!spec->isSnapshot() || pathExists(spec->snapshot))) {
                last = spec;
            }
        }
    }
    settings_.endArray();
    host_ = openHost(last.value_or(specs_.front()));
}

void HostList::save() {
    settings_.remove("hosts");
    settings_.beginWriteArray("hosts");
    for (int i = 0; const HostSpec& spec : specs_) {
        settings_.setArrayIndex(i++);
        settings_.setValue("spec", toQt(toText(toJson(spec), -1)));
        settings_.setValue("chosen", spec == chosen());
    }
    settings_.endArray();
}

void HostList::list(const HostSpec& spec) {
    const auto listed = std::ranges::find_if(specs_, [&](const HostSpec& other) { return isSameMachine(spec, other); });
    if (listed == specs_.end()) {
        specs_.push_back(spec);
    } else {
        *listed = spec;
    }
}

void HostList::choose(const HostSpec& spec) {
    // The file of a snapshot may have been written again.
    if (spec == chosen() && !spec.isSnapshot()) {
        return;
    }
    host_ = openHost(spec);
    list(chosen());
    save();
    Q_EMIT hostChanged();
}

void HostList::chooseByName(const std::string& ssh) {
    if (ssh.empty()) {
        return choose(specs_.front());
    }
    const auto listed = std::ranges::find(specs_, ssh, &HostSpec::ssh);
    if (chosen().ssh != ssh) {
        choose(listed == specs_.end() ? HostSpec{.ssh = ssh} : *listed);
    }
}

void HostList::replaceChosen(const HostSpec& spec) {
    requireValid(spec);
    if (!chosen().isThisMachine() && !isSameMachine(spec, chosen())) {
        std::erase(specs_, chosen());
    }
    choose(spec);
}

void HostList::removeChosen() {
    replaceChosen(HostSpec(specs_.front()));
}

}  // namespace npuwb::ui

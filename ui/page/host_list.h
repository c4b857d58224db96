#pragma once

#include <QObject>

#include <memory>
#include <vector>

#include "core/host/host.h"

class QSettings;

namespace npuwb::ui {

/// Ignores their CANN scripts and interpreters.
bool isSameMachine(const HostSpec& first, const HostSpec& second);

/// The user's hosts, kept in the settings, and the chosen host, whose connection all pages share. A method that changes
/// the list throws `Error` for an invalid host, and then changes nothing.
class HostList : public QObject {
    Q_OBJECT

public:
    explicit HostList(QSettings& settings);

    /// This machine comes first, and cannot be removed.
    const std::vector<HostSpec>& specs() const { return specs_; }
    const std::shared_ptr<Host>& host() const { return host_; }
    const HostSpec& chosen() const { return host_->spec(); }

    /// Lists it too, in the place of an entry for the same machine if there is one.
    void choose(const HostSpec& spec);
    /// The listed host of that ssh name, with its settings, or else a new one.
    void chooseByName(const std::string& ssh);
    void replaceChosen(const HostSpec& spec);
    void removeChosen();

Q_SIGNALS:
    void hostChanged();

private:
    void restore();
    void save();
    void list(const HostSpec& spec);

    QSettings& settings_;
    std::vector<HostSpec> specs_ = {HostSpec()};
    std::shared_ptr<Host> host_;
};

}  // namespace npuwb::ui

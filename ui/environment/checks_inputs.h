#pragma once

#include <QWidget>

#include "core/environment/check.h"

class QComboBox;

namespace npuwb::ui {

/// What the checks are run for: the stack, and the host's CANN script and interpreter.
class ChecksInputs : public QWidget {
    Q_OBJECT

public:
    ChecksInputs();

    /// `result` may be null. It supplies what was found, and what else can be chosen.
    void showFor(const HostSpec& host, const EnvResult* result);
    /// Missing for "automatic".
    std::optional<Stack> stack() const;
    void resetStack();

Q_SIGNALS:
    void stackChanged();
    void hostEdited(const npuwb::HostSpec& host);
    void hostEditWanted();

private:
    QComboBox* makePathChoice(const char* name, std::string HostSpec::*setting);

    HostSpec host_;
    QComboBox* stack_;
    QComboBox* cannScript_;
    QComboBox* python_;
};

}  // namespace npuwb::ui

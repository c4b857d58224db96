#pragma once

#include "ui/widgets/job_runner.h"

class QWidget;

namespace npuwb::ui {

/// As `JobRunner::start`, but `failed` gives a `HostError` as such, with its command.
void startOnHost(JobRunner* runner, JobRunner::Work work);

/// The command of a `HostError` with a Copy button; null if the error has none.
QWidget* makeRemedyBox(const Error& error);

}  // namespace npuwb::ui

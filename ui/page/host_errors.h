#pragma once

#include "ui/widgets/job_runner.h"

class QWidget;

namespace npuwb::ui {

/// Like `JobRunner::start`, but `failed` passes on a `HostError` with its type and its command.
void startOnHost(JobRunner* runner, JobRunner::Work work);

/// The command of a `HostError` with a Copy button; null if the error has none.
QWidget* makeRemedyBox(const Error& error);

}  // namespace npuwb::ui

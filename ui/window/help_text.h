#pragma once

#include <QCommandLineParser>

#include <string>

#include "core/base/message.h"

namespace npuwb::ui {

/// Qt's help with its headings in the current language, and encoded for the terminal. It needs the application.
std::string helpText(const QCommandLineParser& parser);

/// Why `parse` failed, and what to do.
Message parseFailure(const QCommandLineParser& parser);

}  // namespace npuwb::ui

#pragma once

#include <array>
#include <optional>

#include "core/porting/port_result.h"

class QWidget;

// Each gives nothing if the user cancels.
namespace npuwb::ui {

/// The request of `result`, with other entry scripts, rules or workbook.
std::optional<PortRequest> askForPortOptions(QWidget* parent, const PortResult& result);

/// With `isNeeded`, the note cannot be left blank.
std::optional<std::string> askForNote(QWidget* parent, const QString& title, const QString& question,
                                      const std::string& note, bool isNeeded);

using PathPair = std::array<std::string, 2>;
std::optional<PathPair> askWhatToCompare(QWidget* parent, const PathPair& suggested);

}  // namespace npuwb::ui

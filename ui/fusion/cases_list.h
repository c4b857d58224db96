#pragma once

#include <QListWidget>

#include "core/fusion/cases.h"

namespace npuwb::ui {

/// The cases to tick, each with its sentence and the group that it should fuse into.
class CasesList : public QListWidget {
public:
    CasesList();

    const FusionCase& currentCase() const;
    std::vector<std::string> tickedIds() const;
    void tickOnly(const std::vector<std::string>& ids);
};

}  // namespace npuwb::ui

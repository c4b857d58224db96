#pragma once

#include <QString>

#include <string_view>
#include <vector>

class QWidget;

namespace npuwb::ui {

struct Answer {
    /// The button's object name.
    std::string_view name;
    QString text;
};

/// Returns the name of the answer. The last answer must change nothing, and Escape chooses it. Return chooses `usual`.
std::string_view askQuestion(QWidget* parent, const QString& title, const QString& text,
                             const std::vector<Answer>& answers, std::string_view usual);

}  // namespace npuwb::ui

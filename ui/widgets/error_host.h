#pragma once

#include <functional>
#include <string>

#include "core/base/error.h"

class QWidget;

namespace npuwb::ui {

/// A widget that shows the outcomes of what the widgets inside it do.
class ErrorHost {
public:
    virtual ~ErrorHost() = default;

    virtual void showError(const Error& error) = 0;
    virtual void showWritten(const std::string& path) = 0;
};

/// Calls `save`, and tells the nearest `ErrorHost` around `widget` how that went.
void saveOrReport(QWidget* widget, const std::string& path, const std::function<void()>& save);

}  // namespace npuwb::ui

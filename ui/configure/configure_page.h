#pragma once

#include "core/adapter/option_settings.h"
#include "ui/page/tabbed_page.h"

namespace npuwb::ui {

class OptionSession;
class OptionsTab;
class ReferenceTab;

/// The adapter's option editor and its reference.
class ConfigurePage : public TabbedPage {
    Q_OBJECT

public:
    explicit ConfigurePage(QSettings& settings);

    StepState state() const override;
    void showReference(const std::string& name);

Q_SIGNALS:
    void applyWanted(const npuwb::OptionSettings& settings);

protected:
    PageTab* mainTab() const override;

private:
    OptionSession* session_;
    OptionsTab* options_;
    ReferenceTab* reference_;
};

}  // namespace npuwb::ui

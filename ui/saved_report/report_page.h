#pragma once

#include <optional>

#include "ui/page/page.h"

namespace npuwb::ui {

class BlocksView;

/// Shows a report that `npuwb --pdf` saved on a machine without the window, and exports its PDF.
class ReportPage : public Page {
public:
    ReportPage();
    static PageInfo pageInfo();

    bool isListed() const override { return document_.has_value(); }
    void open(const std::vector<std::string>& paths) override;
    void reload() override;

private:
    std::string path_;
    std::optional<Document> document_;
    BlocksView* view_;
    QLabel* subtitle_;
};

}  // namespace npuwb::ui

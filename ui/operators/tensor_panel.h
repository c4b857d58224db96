#pragma once

#include <QFrame>
#include <QTabWidget>

#include <memory>
#include <vector>

#include "core/dumps/compare/tensor_details.h"
#include "ui/operators/dump_session.h"

class QLabel;
class QStackedWidget;

namespace npuwb::ui {

class BlocksView;
class ChartView;
class ElidedLabel;
class IconLabel;
class ImageView;
class TableView;

/// One operator's tensors, and the selected one in detail.
class TensorPanel : public QFrame {
    Q_OBJECT

public:
    /// One runner reads a tensor, one its images, and one writes it, so that none supersedes another.
    TensorPanel(JobRunner* reader, JobRunner* imageReader, JobRunner* writer);

    void display(const DumpResultPointer& result, std::size_t op);
    void clear();
    void showTab(int index) { tabs_->setCurrentIndex(index); }
    std::vector<QAction*> commands() const { return {exportNpu_, exportReference_, exportDifference_, exportView_}; }

Q_SIGNALS:
    void written(const std::string& path);

private:
    enum class Values { Npu, Reference, Difference };

    QLayout* createTitle();
    QWidget* createTabs(JobRunner* imageReader);
    const ComparedTensor& tensor() const;
    void readTensor();
    void showDetails(std::shared_ptr<const TensorDetails> details);
    void showNotice(const QString& text);
    void forgetDetails();
    void exportValues(Values values);
    void exportView();

    JobRunner* reader_;
    JobRunner* writer_;
    DumpResultPointer result_;
    std::size_t op_ = 0;
    std::shared_ptr<const TensorDetails> details_;
    /// What `details_` is, or is being, read from.
    std::shared_ptr<const TensorSource> source_;
    QAction* exportNpu_;
    QAction* exportReference_;
    QAction* exportDifference_;
    QAction* exportView_;
    IconLabel* icon_ = nullptr;
    ElidedLabel* title_ = nullptr;
    TableView* tensors_ = nullptr;
    QStackedWidget* views_ = nullptr;
    QLabel* notice_ = nullptr;
    QTabWidget* tabs_ = nullptr;
    ChartView* histogram_ = nullptr;
    ImageView* images_ = nullptr;
    TableView* worst_ = nullptr;
    BlocksView* facts_ = nullptr;
};

}  // namespace npuwb::ui

#pragma once

#include <QWidget>

#include <map>

#include "core/host/host_spec.h"
#include "ui/widgets/job_runner.h"

class QComboBox;
class QLabel;

namespace npuwb {
struct RunRecord;
}

namespace npuwb::ui {

class HostList;

/// The chosen host's interpreter, in a run's form. It offers those that were found there and have TensorFlow.
class PythonPicker : public QWidget {
public:
    explicit PythonPicker(HostList& hosts);

    /// Offers the interpreters that this run found, if its own lacked TensorFlow.
    void learnFrom(const RunRecord& run);

private:
    void search();
    void choose(int index);
    void refresh();
    void showRemark(const QString& text);

    HostList& hosts_;
    /// The machine on which `found_` was found.
    HostSpec machine_;
    std::map<std::string, std::string> found_;
    QComboBox* box_;
    QLabel* remark_;
    JobRunner searcher_;
};

}  // namespace npuwb::ui

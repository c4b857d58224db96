#pragma once

#include <QTimer>
#include <QWidget>

#include <memory>

#include "core/accuracy/images/image_frame.h"
#include "core/report/output_file.h"

namespace npuwb::ui {

class ElidedLabel;
class ImagePanes;
class JobRunner;
class NumberedBox;

/// Reference, candidate and difference of one sample, with selectors, zoom and export. It reads only while it is shown.
class ImageView : public QWidget {
    Q_OBJECT

public:
    /// Give it a runner of the page, used for nothing else, so that the page shows its progress and can cancel it.
    explicit ImageView(JobRunner* runner = nullptr);

    /// Opens on the worst sample. For another candidate of the same output, it keeps the sample, channel and zoom.
    void display(ImagePair images);
    void clear();
    /// Goes to the sample of that element, and marks its pixel.
    void showElement(std::size_t flatIndex);
    void stepSample(int by);
    void goToWorst();
    void setStamp(const QString& stamp);

    /// Nothing until the worst sample is known.
    const std::optional<ImageChoice>& choice() const { return choice_; }
    bool isBusy() const;

    /// What is in view, as PNG, SVG or PDF. Throws `Error`.
    void saveAs(const OutputFile& file) const;
    void askAndSave();

protected:
    void showEvent(QShowEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    /// All that a reading depends on, apart from the images.
    struct Wanted {
        ImageChoice choice;
        ImageGrid whole;
        std::optional<ImageGrid> detail;
        std::optional<ImagePlace> mark;

        bool operator==(const Wanted&) const = default;
    };

    QLayout* createTools();
    void choose(const ImageChoice& choice, const std::optional<ImagePlace>& mark = {});
    void chooseSample(std::size_t sample);
    void stepChannel(int by);
    void showSelectors();
    void refresh();
    void findWorst();
    void read(const Wanted& wanted);
    void fail(const QString& text);
    void showStatus();
    bool takeKey(const QKeyEvent& event);

    JobRunner* runner_;
    std::shared_ptr<const ImagePair> images_;
    std::optional<ImageChoice> choice_;
    std::optional<ImagePlace> mark_;
    /// What is shown or is being read.
    std::optional<Wanted> wanted_;
    bool isFindingWorst_ = false;
    /// The pictures are of `images_`, and not of those before.
    bool hasCurrentFrames_ = false;
    QString markText_;
    QTimer slowReading_;

    ImagePanes* panes_;
    NumberedBox* sample_;
    NumberedBox* layer_;
    NumberedBox* channel_;
    ElidedLabel* status_;
    ElidedLabel* stamp_;
    std::vector<QWidget*> sampleTools_;
    QAction* export_ = nullptr;
};

}  // namespace npuwb::ui

#include "ui/images/image_view.h"

#include <QAction>
#include <QKeyEvent>
#include <QToolButton>

#include "core/accuracy/images/image_pictures.h"
#include "core/accuracy/images/image_words.h"
#include "core/accuracy/images/worst_images.h"
#include "ui/charts/view.h"
#include "ui/images/image_panes.h"
#include "ui/images/numbered_box.h"
#include "ui/page/layouts.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/error_host.h"
#include "ui/widgets/job_runner.h"

namespace npuwb::ui {
namespace {

ShadedPointer readShaded(const ImagePair& images, const ImageChoice& choice, const ImageGrid& grid,
                         const ShadedPointer& whole, const Job& job) {
    ShadedFrame shaded{readFrame(images, choice, grid, job)};
    shaded.pictures = picturesOf(images, shaded.frame, (whole ? whole->frame : shaded.frame).tally);
    return std::make_shared<const ShadedFrame>(std::move(shaded));
}

/// Stays within `count`.
std::size_t steppedIndex(std::size_t index, int by, std::size_t count) {
    return static_cast<std::size_t>(
        std::clamp<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(index) + by, 0, static_cast<std::ptrdiff_t>(count) - 1));
}

/// -1, 1, or 0 for a key that does not step through the samples.
int sampleStepOf(const QKeyEvent& event) {
    const int key = (event.modifiers() & ~Qt::KeypadModifier) == Qt::NoModifier ? event.key() : 0;
    return key == Qt::Key_PageDown || key == Qt::Key_Right ? 1 : key == Qt::Key_PageUp || key == Qt::Key_Left ? -1 : 0;
}

}  // namespace

ImageView::ImageView(JobRunner* runner)
    : runner_(runner != nullptr ? runner : new JobRunner(this)),
      panes_(new ImagePanes),
      sample_(new NumberedBox("imageSample", say("Choose a sample"))),
      layer_(new NumberedBox("imageLayer", say("What to show"))),
      channel_(new NumberedBox("imageChannel", say("Channel"))),
      status_(new ElidedLabel),
      stamp_(new ElidedLabel) {
    setObjectName("imageView");
    status_->setObjectName("imageStatus");
    stamp_->setObjectName("imageStamp");
    status_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    setRole(stamp_, "doubtful");
    for (QLabel* label : {status_, stamp_}) {
        label->setFont(scaledFont(0.9));
    }
    setLayout(columnOf({createTools(), {panes_, 1}, rowOf({{status_, 1}, stamp_}, 8, {6, 0, 6, 0})}, 1, {0, 3, 0, 1}));
    setFocusProxy(panes_);

    slowReading_.setSingleShot(true);
    slowReading_.setInterval(150);
    connect(&slowReading_, &QTimer::timeout, this,
            [this] { panes_->whole() ? panes_->setStale(true) : panes_->showNotice(say("Reading…")); });
    connect(runner_, &JobRunner::cancelled, this,
            [this] { fail(say("Reading was cancelled. Press W to read the worst sample.")); });
    connect(runner_, &JobRunner::failed, this, [this](const Error& error) { fail(toQt(error.message())); });
    connect(panes_, &ImagePanes::viewChanged, this, [this] {
        if (wanted_) {
            refresh();
        }
    });
    connect(panes_, &ImagePanes::hoverChanged, this, &ImageView::showStatus);
    connect(panes_, &ImagePanes::pixelClicked, this, [this](std::size_t row, std::size_t column) {
        if (choice_) {
            const bool isMarked = mark_ && mark_->row == row && mark_->column == column;
            choose(*choice_, isMarked ? std::nullopt : std::optional(ImagePlace{choice_->sample, row, column}));
        }
    });
    connect(sample_, &QComboBox::activated, this, [this](int row) { chooseSample(static_cast<std::size_t>(row)); });
    connect(layer_, &QComboBox::activated, this, [this](int row) {
        const ImageLayer layer = layersOf(*images_, choice_->sample).at(static_cast<std::size_t>(row));
        choose({choice_->sample, layer, choice_->channel}, mark_);
    });
    connect(channel_, &QComboBox::activated, this, [this](int row) {
        choose({choice_->sample, choice_->layer, static_cast<std::size_t>(row)}, mark_);
    });
    clear();
}

QLayout* ImageView::createTools() {
    const auto button = [this](const char* name, const char* iconName, const QString& tip,
                               const std::function<void()>& act) {
        QToolButton* made = makeIconButton(icon(iconName), tip, act);
        made->setObjectName(name);
        made->installEventFilter(this);
        return made;
    };
    QToolButton* previous =
        button("previousImage", "up", say("Previous sample") + "  PgUp", [this] { stepSample(-1); });
    QToolButton* next = button("nextImage", "chevron", say("Next sample") + "  PgDown", [this] { stepSample(1); });
    QToolButton* worst =
        button("worstImage", "warning", say("Go to the worst sample") + "  W", [this] { goToWorst(); });
    QToolButton* zoomIn = button("zoomImageIn", "zoom-in", say("Zoom in") + "  +", [this] { panes_->zoomBy(2); });
    QToolButton* zoomOut = button("zoomImageOut", "zoom-out", say("Zoom out") + "  -", [this] { panes_->zoomBy(0.5); });
    sampleTools_ = {previous, next, worst};
    for (QWidget* box : {sample_, layer_, channel_}) {
        box->installEventFilter(this);
    }
    export_ = makeAction(this, "exportImages", say("Export images…"), [this] { askAndSave(); });
    panes_->setContextMenuPolicy(Qt::ActionsContextMenu);
    panes_->addActions(
        {makeAction(this, "showWholeImage", say("Show the whole image"), [this] { panes_->showAll(); }), export_});
    return rowOf({sample_, previous, next, worst, layer_, channel_, nullptr, zoomOut, zoomIn}, 2, {6, 0, 2, 0});
}

void ImageView::display(ImagePair images) {
    if (images.sampleCount() == 0) {
        return clear();
    }
    const bool isSameOutput = images_ && choice_ && !images.referenceId.empty() &&
                              images.referenceId == images_->referenceId && images.runs == images_->runs;
    images_ = std::make_shared<const ImagePair>(std::move(images));
    hasCurrentFrames_ = false;
    export_->setEnabled(false);
    wanted_.reset();
    sample_->offer(images_->sampleCount(),
                   [all = images_](std::size_t sample) { return toQt(all->sampleName(sample)); });
    for (QWidget* tool : sampleTools_) {
        tool->setVisible(images_->sampleCount() > 1);
    }
    if (isSameOutput) {
        choose(choiceFor(*images_, {.sample = choice_->sample, .channel = choice_->channel}, choice_->layer), mark_);
    } else {
        goToWorst();
    }
}

void ImageView::clear() {
    runner_->abandon();
    images_ = nullptr;
    choice_.reset();
    mark_.reset();
    fail({});
    for (NumberedBox* box : {sample_, layer_, channel_}) {
        box->offer(0, [](std::size_t /*row*/) { return QString(); });
    }
    std::ranges::for_each(sampleTools_, &QWidget::hide);
}

void ImageView::showElement(std::size_t flatIndex) {
    if (images_ && flatIndex < images_->tensors.count()) {
        const ImagePlace place = images_->placeOf(flatIndex);
        choose(choiceFor(*images_, place, choice_ ? std::optional(choice_->layer) : std::nullopt), place);
    }
}

void ImageView::setStamp(const QString& stamp) {
    stamp_->setText(stamp);
}

bool ImageView::isBusy() const {
    return runner_->isBusy();
}

void ImageView::choose(const ImageChoice& choice, const std::optional<ImagePlace>& mark) {
    choice_ = choice;
    mark_ = mark;
    isFindingWorst_ = false;
    panes_->setImageSize(images_->layoutOf(choice.sample), images_->aspectOf(choice.sample),
                         images_->hasReference ? 3 : 1);
    panes_->setMark(mark_);
    showSelectors();
    refresh();
}

void ImageView::chooseSample(std::size_t sample) {
    choose(choice_ ? choiceFor(*images_, {.sample = sample, .channel = choice_->channel}, choice_->layer)
                   : choiceFor(*images_, {.sample = sample}));
}

void ImageView::stepSample(int by) {
    if (choice_) {
        chooseSample(steppedIndex(choice_->sample, by, images_->sampleCount()));
    }
}

void ImageView::stepChannel(int by) {
    if (choice_) {
        const bool isOne = showsOneChannel(*images_, choice_->layer);
        choose({choice_->sample, isOne ? choice_->layer : ImageLayer::Channel,
                steppedIndex(choice_->channel, isOne ? by : 0, images_->layoutOf(choice_->sample).channels)},
               mark_);
    }
}

void ImageView::goToWorst() {
    runner_->abandon();
    choice_.reset();
    mark_.reset();
    wanted_.reset();
    isFindingWorst_ = false;
    panes_->setMark({});
    panes_->showAll();
    showSelectors();
    refresh();
}

void ImageView::showSelectors() {
    layer_->setEnabled(choice_.has_value());
    channel_->setEnabled(choice_.has_value());
    if (!choice_) {
        return;
    }
    const std::vector<ImageLayer> layers = layersOf(*images_, choice_->sample);
    layer_->offer(layers.size(),
                  [layers, all = images_](std::size_t row) { return toQt(layerName(*all, layers[row])); });
    channel_->offer(showsOneChannel(*images_, choice_->layer) ? images_->layoutOf(choice_->sample).channels : 0,
                    [all = images_](std::size_t channel) { return toQt(channelName(*all, channel)); });
    sample_->setCurrentIndex(static_cast<int>(choice_->sample));
    layer_->setCurrentIndex(static_cast<int>(std::ranges::find(layers, choice_->layer) - layers.begin()));
    channel_->setCurrentIndex(static_cast<int>(choice_->channel));
}

void ImageView::refresh() {
    if (!images_) {
        return;
    }
    if (!isVisible()) {
        runner_->abandon();
        isFindingWorst_ = false;
        return fail({});
    }
    if (!choice_) {
        return findWorst();
    }
    const Wanted wanted{*choice_, panes_->wholeGrid(),
                        panes_->zoom() > 1 ? std::optional(panes_->visibleGrid()) : std::nullopt, mark_};
    if (std::exchange(wanted_, wanted) != wanted) {
        read(wanted);
    }
}

void ImageView::findWorst() {
    if (!std::exchange(isFindingWorst_, true)) {
        slowReading_.start();
        runner_->start([this, images = images_](const Job& job, const JobRunner::Deliver& deliver) {
            deliver([this, worst = openingChoice(*images, job)] { choose(worst); });
        });
    }
}

void ImageView::read(const Wanted& wanted) {
    ShadedPointer kept = hasCurrentFrames_ ? panes_->whole() : nullptr;
    if (kept && kept->frame.choice != wanted.choice) {
        kept = nullptr;
    }
    if (!kept && !slowReading_.isActive()) {
        slowReading_.start();
    }
    runner_->start([this, images = images_, wanted, kept](const Job& job, const JobRunner::Deliver& deliver) {
        const ShadedPointer whole = kept && kept->frame.grid == wanted.whole
                                        ? kept
                                        : readShaded(*images, wanted.choice, wanted.whole, nullptr, job);
        const ShadedPointer detail =
            wanted.detail ? readShaded(*images, wanted.choice, *wanted.detail, whole, job) : nullptr;
        const Message marked =
            wanted.mark
                ? describeCell(*images, readFrame(*images, wanted.choice, {wanted.mark->column, wanted.mark->row}), 0)
                : Message();
        requireUnchanged(*images);
        deliver([this, whole, detail, marked] {
            slowReading_.stop();
            hasCurrentFrames_ = true;
            markText_ = toQt(marked);
            panes_->showFrames(whole, detail);
            export_->setEnabled(true);
            showStatus();
        });
    });
}

void ImageView::fail(const QString& text) {
    slowReading_.stop();
    wanted_.reset();
    isFindingWorst_ = hasCurrentFrames_ = false;
    panes_->showNotice(text);
    export_->setEnabled(false);
    showStatus();
}

void ImageView::showStatus() {
    if (!hasCurrentFrames_ || !panes_->whole()) {
        status_->clear();
        return stamp_->show();
    }
    const auto hovered = panes_->hoveredCell();
    const ImageFrame& frame = panes_->whole()->frame;
    status_->setText(hovered ? toQt(describeCell(*images_, *hovered->first, hovered->second))
                     : !markText_.isEmpty()
                         ? markText_
                         : toQt(joinMessages({describeFaults(*images_, frame), describeGrid(*images_, frame)}, " · ")));
    // In a narrow view, the values under the pointer need the whole line.
    stamp_->setVisible(!hovered || status_->sizeHint().width() + stamp_->sizeHint().width() + 20 < width());
}

void ImageView::saveAs(const OutputFile& file) const {
    const ShadedPointer shown = panes_->detail() ? panes_->detail() : panes_->whole();
    if (!shown || !hasCurrentFrames_) {
        throw Error(msg("No image is shown yet. Wait until it is read, then export it."));
    }
    ChartView charts;
    charts.setCharts(shown->pictures);
    charts.setStamp(stamp_->text());
    charts.saveAs(file);
}

void ImageView::askAndSave() {
    if (const auto file =
            askForOutput(this, say("Export images"), "images", {"PNG (*.png)", "SVG (*.svg)", "PDF (*.pdf)"})) {
        saveOrReport(this, file->path(), [&] { saveAs(*file); });
    }
}

void ImageView::showEvent(QShowEvent* /*event*/) {
    refresh();
}

bool ImageView::takeKey(const QKeyEvent& event) {
    const int key = event.key();
    const QPointF arrow((key == Qt::Key_Right) - (key == Qt::Key_Left), (key == Qt::Key_Down) - (key == Qt::Key_Up));
    if (!images_ || event.modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier)) {
        return false;
    }
    if (sampleStepOf(event) != 0) {
        stepSample(sampleStepOf(event));
    } else if (!arrow.isNull()) {
        event.modifiers().testFlag(Qt::ShiftModifier) ? panes_->pan(arrow / 4) : stepChannel(qRound(arrow.y()));
    } else if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
        panes_->zoomBy(key == Qt::Key_Minus ? 0.5 : 2);
    } else if (key == Qt::Key_Home) {
        panes_->showAll();
    } else if (key == Qt::Key_W) {
        goToWorst();
    } else {
        return false;
    }
    return true;
}

void ImageView::keyPressEvent(QKeyEvent* event) {
    if (!takeKey(*event)) {
        QWidget::keyPressEvent(event);
    }
}

/// Combo boxes and buttons would otherwise consume the keys that step through the samples.
bool ImageView::eventFilter(QObject* /*watched*/, QEvent* event) {
    const auto* key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event) : nullptr;
    return key != nullptr && sampleStepOf(*key) != 0 && takeKey(*key);
}

}  // namespace npuwb::ui

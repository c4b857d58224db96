#include "ui/accuracy/sample_panel.h"

#include <QBoxLayout>
#include <QDoubleSpinBox>
#include <QKeyEvent>
#include <QPushButton>
#include <QScrollArea>
#include <QStackedLayout>
#include <QToolButton>

#include "core/accuracy/images/comparison_images.h"
#include "core/accuracy/report/text.h"
#include "ui/charts/view.h"
#include "ui/images/image_view.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/table_view.h"

namespace npuwb::ui {

SamplePanel::SamplePanel(JobRunner* runner, JobRunner* imageRunner)
    : ComparisonView(runner),
      stepper_(new QWidget),
      number_(new QDoubleSpinBox),
      count_(makeLabel({}, "muted")),
      views_(new QStackedLayout),
      bars_(new ChartView),
      table_(new TableView),
      images_(new ImageView(imageRunner)) {
    setFocusPolicy(Qt::StrongFocus);
    bars_->setObjectName("sampleBars");
    table_->setObjectName("sampleTable");
    number_->setObjectName("sampleNumber");
    // A count of samples can exceed an int.
    number_->setDecimals(0);
    number_->setButtonSymbols(QAbstractSpinBox::NoButtons);
    number_->setAlignment(Qt::AlignRight);
    number_->setAccessibleName(say("Samples"));
    connect(number_, &QDoubleSpinBox::valueChanged, this, [this](double number) {
        isPicked_ = true;
        read({static_cast<std::size_t>(number)});
    });

    auto* row = new QHBoxLayout(stepper_);
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(4);
    const auto addButton = [&](const char* name, const QString& text, const QString& toolTip,
                               const std::function<void()>& onClick) {
        auto* button = new QToolButton;
        setRole(button, "flat");
        button->setDefaultAction(makeAction(this, name, text, onClick));
        button->setToolTip(toolTip);
        button->setFocusPolicy(Qt::NoFocus);
        row->addWidget(button);
    };
    addButton("worstSample", say("Worst"), say("Show the worst sample"), [this] { showWorst(); });
    addButton("sampleBefore", "‹", say("Previous sample"), [this] { step(-1); });
    row->addWidget(number_);
    row->addWidget(count_);
    addButton("sampleAfter", "›", say("Next sample"), [this] { step(1); });
    (new QHBoxLayout(tools()))->addWidget(stepper_);
    tools()->layout()->setContentsMargins(0, 0, 0, 0);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(6, 4, 4, 0);
    column->addLayout(views_);
    // Add the views only after the stack has a parent: a stack shows its first widget, and a widget without a parent
    // becomes a window.
    auto* scroll = new QScrollArea;
    scroll->setWidgetResizable(true);
    scroll->setWidget(bars_);
    // The arrow keys step through the samples.
    scroll->setFocusPolicy(Qt::NoFocus);
    bars_->setFocusPolicy(Qt::NoFocus);
    for (QWidget* view : std::initializer_list<QWidget*>{scroll, table_, images_}) {
        views_->addWidget(view);
    }
    connect(runner, &JobRunner::failed, this, [this] { showScores(ChartRow()); });
}

bool SamplePanel::showsImages() const {
    return hasImages(comparison());
}

void SamplePanel::draw() {
    const QString stamp = toQt(emulationStamp(*result()));
    stepper_->setVisible(!showsImages());
    if (showsImages()) {
        runner().abandon();
        samples_.reset();
        images_->setStamp(stamp);
        images_->display(imagesOf(comparison()));
        setFocusProxy(images_);
        return views_->setCurrentWidget(images_);
    }
    setFocusProxy(nullptr);
    images_->clear();
    samples_ = std::make_shared<const Samples>(comparison());
    const std::tuple subject(result()->request.reference, comparison().output, comparison().tensors().shape(),
                             samples_->count());
    if (std::exchange(subject_, subject) != subject || views_->currentWidget() == images_) {
        isPicked_ = false;
        showScores(ChartRow());
    }
    bars_->setStamp(stamp);
    {
        const QSignalBlocker noStep(number_);
        number_->setMaximum(static_cast<double>(samples_->count()) - 1);
    }
    count_->setText(say("of {}", formatCount(samples_->count())));
    isPicked_ ? read(choice_) : showWorst();
}

void SamplePanel::showWorst() {
    if (showsImages()) {
        return images_->goToWorst();
    }
    isPicked_ = false;
    const std::vector<std::size_t> worst = elementsOfWorstSamples(comparison(), *samples_, 1);
    read(worst.empty() ? SampleChoice() : SampleChoice{samples_->placeOf(worst.front()).sample, worst.front()});
}

void SamplePanel::showElement(std::size_t element) {
    if (showsImages()) {
        return images_->showElement(element);
    }
    isPicked_ = true;
    read({samples_->placeOf(element).sample, element});
}

void SamplePanel::step(int direction) {
    showsImages() ? images_->stepSample(direction) : number_->setValue(number_->value() + direction);
}

void SamplePanel::read(const SampleChoice& choice) {
    if (!samples_ || choice.sample >= samples_->count()) {
        return;
    }
    choice_ = choice;
    if (const QSignalBlocker noStep(number_); number_->value() != static_cast<double>(choice.sample)) {
        number_->setValue(static_cast<double>(choice.sample));
    }
    runner().start([this, whole = result(), place = selected(), samples = samples_, choice](
                       const Job& /*job*/, const JobRunner::Deliver& deliver) {
        deliver(
            [this, scores = sampleScores(*whole, whole->comparisons[place], *samples, choice)] { showScores(scores); });
    });
}

void SamplePanel::showScores(const Block& scores) {
    if (const auto* table = std::get_if<Table>(&scores)) {
        table_->setTable(*table);
        return views_->setCurrentWidget(table_);
    }
    const std::vector<ChartData>& charts = std::get<ChartRow>(scores).charts;
    const auto rows = static_cast<int>(charts.empty() ? 0 : charts.front().bars->labels.size());
    bars_->setMinimumHeight(fontMetrics().height() * (4 * rows + 22) / 5);
    bars_->setCharts(charts);
    views_->setCurrentIndex(0);
}

void SamplePanel::askAndSave() {
    showsImages()                       ? images_->askAndSave()
    : views_->currentWidget() == table_ ? table_->exportTable()
                                        : bars_->askAndSave();
}

void SamplePanel::keyPressEvent(QKeyEvent* event) {
    switch (event->key()) {
    case Qt::Key_Right:
    case Qt::Key_PageDown: return step(1);
    case Qt::Key_Left:
    case Qt::Key_PageUp: return step(-1);
    default: QWidget::keyPressEvent(event);
    }
}

}  // namespace npuwb::ui

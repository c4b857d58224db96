#include "ui/images/image_view.h"

#include <QApplication>
#include <QComboBox>
#include <QLabel>
#include <QTest>

#include <filesystem>
#include <future>

#include "core/accuracy/compare.h"
#include "core/accuracy/images/comparison_images.h"
#include "core/accuracy/images/worst_images.h"
#include "core/base/number_format.h"
#include "tests/ui/window_fixture.h"
#include "ui/images/image_panes.h"
#include "ui/report/pdf_renderer.h"

namespace npuwb::test {
namespace {

class ImageViewTest : public testing::Test {
protected:
    ImageViewTest() {
        view.resize(700, 300);
        view.show();
    }

    /// Five samples of 16 x 16 x 4, wrong at one element.
    ImagePair withFaultAt(std::size_t element, const std::string& name = "npu.npy") {
        Values wrong = values;
        wrong[element] += 1;
        return imagesOf(compare({reference, {{scratch.write(name, npyBytes(shape, wrong))}}}).comparisons.at(0));
    }

    /// Zero, but for the last column and one pixel.
    static ImagePair largeImage() {
        const auto side = [](double fault) {
            return Tensor({1000, 1000}, DType::Float32, [fault](std::size_t first, std::span<double> out) {
                for (double& value : out) {
                    value = first % 1000 == 999 || first == 333'444 ? fault : 0;
                    ++first;
                }
            });
        };
        ImagePair images = asImages({side(0), side(1)}, ImageAxes{0, 1});
        images.tolerance = 0.5;
        return images;
    }

    void settle() {
        EXPECT_TRUE(QTest::qWaitFor([this] { return !view.isBusy(); }, 120'000));
    }
    void show(const ImagePair& images) {
        view.display(images);
        settle();
    }
    void key(Qt::Key pressed, Qt::KeyboardModifiers modifiers = {}) {
        QTest::keyClick(panes, pressed, modifiers);
        settle();
    }
    void mouse(QEvent::Type type, const QPointF& at, Qt::MouseButtons held = {}) {
        QMouseEvent event(type, at, panes->mapToGlobal(at), type == QEvent::MouseMove ? Qt::NoButton : Qt::LeftButton,
                          held, {});
        QApplication::sendEvent(panes, &event);
        settle();
    }
    std::string status() const { return view.findChild<QLabel*>("imageStatus")->text().toStdString(); }
    const ImageChoice& shown() const { return panes->whole()->frame.choice; }
    static bool isWarm(const QColor& colour) { return colour.red() > colour.blue() + 90; }
    static std::size_t elementAt(std::size_t sample, std::size_t row, std::size_t column, std::size_t channel) {
        return ((sample * 16 + row) * 16 + column) * 4 + channel;
    }

    Scratch scratch;
    const Shape shape = {5, 16, 16, 4};
    const Values values = mapped(uniformValues(5120, -8, 8), [](double value) { return std::floor(value) / 8; });
    const std::string reference = scratch.write("cpu.npy", npyBytes(shape, values));
    ui::ImageView view;
    ui::ImagePanes* panes = view.findChild<ui::ImagePanes*>();
};

TEST_F(ImageViewTest, OpensOnTheFaultAndStepsByKeyboard) {
    show(withFaultAt(elementAt(3, 5, 7, 2)));
    ASSERT_EQ(shown(), (ImageChoice{3, ImageLayer::Channel, 2}));
    EXPECT_EQ(status(), "1 of 256 over the limit · 16 rows × 16 columns");
    for (const auto& [pressed, sample] :
         {std::pair(Qt::Key_PageDown, 4), {Qt::Key_Right, 4}, {Qt::Key_Left, 3}, {Qt::Key_PageUp, 2}}) {
        key(pressed);
        EXPECT_EQ(shown().sample, sample);
    }
    EXPECT_THAT(status(), HasSubstr("No value differs"));
    key(Qt::Key_Up);
    QTest::keyClick(view.findChild<QComboBox*>("imageChannel"), Qt::Key_PageUp);
    settle();
    EXPECT_EQ(shown(), (ImageChoice{1, ImageLayer::Channel, 1}));
    QTest::keyClick(view.findChild<QComboBox*>("imageLayer"), Qt::Key_Down);
    settle();
    EXPECT_EQ(shown().layer, ImageLayer::AllChannels);
    key(Qt::Key_W);
    EXPECT_EQ(shown(), (ImageChoice{3, ImageLayer::Channel, 2}));
    EXPECT_EQ(view.findChild<QComboBox*>("imageSample")->currentText(), "Sample 3");
}

TEST_F(ImageViewTest, KeepsItsPlaceOnlyForAnotherCandidateOfTheSameOutput) {
    show(withFaultAt(elementAt(3, 5, 7, 2)));
    key(Qt::Key_Plus);
    ImagePair other = withFaultAt(elementAt(1, 0, 0, 0), "other.npy");
    show(other);
    EXPECT_EQ(shown(), (ImageChoice{3, ImageLayer::Channel, 2}));
    EXPECT_EQ(panes->zoom(), 2);
    EXPECT_THAT(status(), HasSubstr("No value differs"));
    other.referenceId += "logits";
    show(other);
    EXPECT_EQ(shown().sample, 1);
    EXPECT_EQ(panes->zoom(), 1);
}

TEST_F(ImageViewTest, GoesToAnElementEvenBeforeItIsShown) {
    view.hide();
    view.display(withFaultAt(elementAt(3, 5, 7, 2)));
    view.showElement(elementAt(1, 14, 2, 3));
    EXPECT_FALSE(view.isBusy());
    view.show();
    settle();
    EXPECT_EQ(shown(), (ImageChoice{1, ImageLayer::Channel, 3}));
    EXPECT_THAT(status(),
                HasSubstr("Row 14, column 2 · " + formatNumber(values[elementAt(1, 14, 2, 3)], NumberStyle::Value)));
}

TEST_F(ImageViewTest, AStripeAndOnePixelOfALargeImageAreSeenAndCanBeZoomedInto) {
    show(largeImage());
    const auto colourAt = [this](std::size_t row, std::size_t column) {
        const QPointF at = panes->positionOf(row, column, 2);
        return panes->grab().toImage().pixelColor(static_cast<int>(at.x()), static_cast<int>(at.y()));
    };
    EXPECT_TRUE(isWarm(colourAt(500, 999)) && isWarm(colourAt(333, 444)));
    EXPECT_FALSE(isWarm(colourAt(500, 900)));

    mouse(QEvent::MouseMove, panes->positionOf(333, 444, 0));
    EXPECT_EQ(status(), "Row 333, column 444 · 0 → 1 · 2 × the limit");
    mouse(QEvent::MouseButtonPress, panes->positionOf(333, 444, 1), Qt::LeftButton);
    mouse(QEvent::MouseButtonRelease, panes->positionOf(333, 444, 1));
    for (int times = 0; times < 6; ++times) {
        key(Qt::Key_Plus);
    }
    EXPECT_FALSE(panes->detail()->frame.grid.isShrunk());
    EXPECT_TRUE(isWarm(colourAt(333, 444)));
    EXPECT_FALSE(isWarm(colourAt(333, 446)));

    const QPointF grip = panes->positionOf(333, 444, 0);
    const QPointF before = panes->positionOf(333, 444, 2);
    mouse(QEvent::MouseButtonPress, grip, Qt::LeftButton);
    mouse(QEvent::MouseMove, grip + QPointF(40, 0), Qt::LeftButton);
    EXPECT_NEAR(panes->positionOf(333, 444, 2).x(), before.x() + 40, 0.01);
    key(Qt::Key_Home);
    EXPECT_EQ(panes->detail(), nullptr);
}

TEST_F(ImageViewTest, ASlowDiskLeavesTheWindowAlive) {
    std::promise<void> disk;
    ImagePair images = withFaultAt(0);
    images.tensors.candidate = {shape, DType::Float64,
                                [ready = disk.get_future().share(), stored = images.tensors.candidate](
                                    std::size_t first, std::span<double> out) {
                                    ready.wait();
                                    stored.read(first, out);
                                }};
    view.display(images);
    EXPECT_TRUE(QTest::qWaitFor([this] { return panes->notice() == "Reading…"; }, 120'000));
    disk.set_value();
    settle();
    EXPECT_THAT(status(), HasSubstr("1 of 256"));
}

TEST_F(ImageViewTest, ATruncatedFileGivesAnErrorInPlaceOfThePictures) {
    show(withFaultAt(0));
    std::filesystem::resize_file(scratch.path("npu.npy"), 300);
    key(Qt::Key_PageDown);
    EXPECT_THAT(panes->notice().toStdString(), AllOf(HasSubstr("npu.npy"), HasSubstr("truncated")));
    EXPECT_EQ(panes->whole(), nullptr);
    EXPECT_THAT(errorOf([&] { view.saveAs({scratch.path("a.png"), {}}); }), HasSubstr("No image"));
}

TEST_F(ImageViewTest, AnExportHasTheStampAndTheSample) {
    view.setStamp("Emulated on CPU");
    show(withFaultAt(elementAt(3, 5, 7, 2)));
    view.saveAs({scratch.path("images.pdf"), {}});
    EXPECT_THAT(pdfText(scratch.path("images.pdf")),
                AllOf(HasSubstr("Emulated on CPU"), HasSubstr("Sample 3"), HasSubstr("1 of 256 over the limit")));
}

TEST_F(ImageViewTest, AReportShowsAThinStripe) {
    ui::renderPdf({.blocks = worstImages(largeImage(), 1)}, {scratch.path("report.pdf"), {}});
    run("pdftoppm", {"-png", "-r", "60", "-singlefile", scratch.path("report.pdf"), scratch.path("page")});
    const QImage page(QString::fromStdString(scratch.path("page.png")));
    int longest = 0;
    for (int x = 0; x < page.width(); ++x) {
        int warm = 0;
        for (int y = 0; y < page.height(); ++y) {
            warm += isWarm(page.pixelColor(x, y)) ? 1 : 0;
        }
        longest = std::max(longest, warm);
    }
    EXPECT_GT(longest, 100);
}

}  // namespace
}  // namespace npuwb::test

#pragma once

#include <QLabel>

#include "tests/ui/window_fixture.h"
#include "ui/code/code_view.h"

namespace npuwb::test::porting {

inline const std::string session = "import tensorflow as tf\r\n\r\n# \xD6\xD0\xCE\xC4\r\nsess = tf.Session()\r\n";
inline const std::string dropout = "import tensorflow as tf\n\ndef layer(x):\n    return tf.nn.dropout(x, 0.9)\n";

inline const std::string entry =
    "import tensorflow as tf\n\nif __name__ == '__main__':\n    x = tf.placeholder(tf.float32)\n";

inline std::string repeated(const std::string& text, int count) {
    std::string all;
    for (int i = 0; i < count; ++i) {
        all += text;
    }
    return all;
}

class PortPage : public WindowFixture {
protected:
    void openProject(const std::map<std::string, std::string>& files) {
        for (const auto& [name, text] : files) {
            scratch.write("model/" + name, text);
        }
        scratch.write("model/main.py", entry);
        drop({scratch.path("model")});
        waitUntilIdle();
        ASSERT_EQ(errorText(), "");
    }

    ui::CodeView* pane(const char* name) const { return static_cast<ui::CodeView*>(find<QAbstractScrollArea>(name)); }
    std::string label(const char* name) const { return find<QLabel>(name)->text().toStdString(); }

    std::string textOf(const char* name) const {
        std::string text;
        for (const ui::CodeLine& line : pane(name)->lines()) {
            text += line.kind == ui::CodeLine::Kind::Filler ? "" : std::string(line.text) + "\n";
        }
        return text;
    }

    std::string currentLine(const char* name) const {
        return std::string(pane(name)->lines().at(pane(name)->currentLines().at(0)).text);
    }

    /// The last row of the list at this place, since the import that a fix needs may come before it.
    void selectAt(const std::string& place) {
        const std::vector<std::string> places = column("fixes", "Place");
        const auto row = std::find(places.rbegin(), places.rend(), place);
        ASSERT_NE(row, places.rend());
        clickCell("fixes", static_cast<int>(places.rend() - row) - 1, "Place");
    }

    void applyInto(const std::string& folder) {
        scratch.write(folder + "/.keep", "");
        answerFileDialog(scratch.path(folder));
        click("applyPort");
        waitUntilIdle();
    }
};

}  // namespace npuwb::test::porting

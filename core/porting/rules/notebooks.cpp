// Rules about what a notebook contains besides Python. `findInNotebook` reports them.
#include "core/porting/rules/families.h"

namespace npuwb::rules {

std::vector<Rule> notebookRules() {
    return {
        {.id = "notebook-command",
         .level = Level::Warning,
         .reason = msg("This magic or shell command is not suitable for an NPU host. Remove it from the notebook."),
         .example = R"({"cells": [{"cell_type": "code", "source": "!pip install tensorflow-gpu"}]})"
                    "\n",
         .exampleFile = "train.ipynb"},
        {.id = "notebook-cell-not-ported",
         .level = Level::Warning,
         .reason = msg("The notebook's kernel does not run this code, so it is not ported. If it uses TensorFlow, move "
                       "it into a .py file in the source folder, and port again."),
         .example = R"({"cells": [{"cell_type": "code", "source": "%%writefile model.py\nimport tensorflow"}]})"
                    "\n",
         .exampleFile = "train.ipynb"},
        {.id = "notebook-run",
         .reason = msg("The file that %run starts is ported separately. The names that it defines for the notebook are "
                       "not followed, so import TensorFlow in the notebook too."),
         .example = R"({"cells": [{"cell_type": "code", "source": "%run model.py"}]})"
                    "\n",
         .exampleFile = "train.ipynb"},
        {.id = "notebook-not-python",
         .reason = msg("Only Python notebooks are ported. This one is copied as it is."),
         .example = R"({"cells": [], "metadata": {"kernelspec": {"language": "R"}}})"
                    "\n",
         .exampleFile = "plots.ipynb"},
    };
}

}  // namespace npuwb::rules

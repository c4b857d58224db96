// What the porter learns from a project's files together.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/core/porting/porting.h"

namespace npuwb::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class PortedProject {
public:
    explicit PortedProject(std::map<std::string, std::string> sources, PortRequest request = {.target = Target::Tf2})
        : sources_(std::move(sources)) {
        for (const auto& [path, text] : sources_) {
            scratch_.write("project/" + path, text);
        }
        request.input = scratch_.path() + "/project";
        result = analyseProject(request);
    }

    std::string operator[](const std::string& path) const { return portedBytes(result, path, sources_.at(path)); }

    /// "file:line rule" of each finding in one of a file's lists.
    std::vector<std::string> listed(std::vector<Finding> PortedFile::*list) const {
        std::vector<std::string> found;
        for (const PortedFile& file : result.files) {
            for (const Finding& finding : file.*list) {
                found.push_back(placeOf(finding) + " " + finding.rule);
            }
        }
        return found;
    }

    PortResult result;

private:
    Scratch scratch_;
    std::map<std::string, std::string> sources_;
};

const std::string withTf = "import tensorflow as tf\n";
const std::string asMain = "if __name__ == \"__main__\":\n    ";
const std::string netModule = withTf + "def Net():\n    return tf.keras.Sequential()\n";

TEST(ProjectIndex, FindsAModelThroughEveryFormOfImport) {
    const std::vector<std::pair<std::string, std::string>> forms = {
        {"from nets.small import Net", "Net"},   {"from nets.small import Net as Small", "Small"},
        {"from nets.small import *", "Net"},     {"import nets.small", "nets.small.Net"},
        {"import nets.small as s", "s.Net"},     {"from nets import small", "small.Net"},
        {"from nets import Net", "Net"},         {"from nets import *", "Net"},
        {"from ..nets.small import Net", "Net"}, {"from project.nets import Net", "Net"},
        {"from extra import Net", "Net"},        {"from nets import KINDS", "KINDS[name]"}};
    for (const auto& [statement, maker] : forms) {
        const PortedProject project({{"nets/small.py", netModule},
                                     {"nets/__init__.py", "from .small import *\nKINDS = {\"a\": Net}\n"},
                                     {"third/src/extra.py", netModule},
                                     {"tools/run.py", fmt::format("{}\nfirst = {}()\nfirst(x)\n", statement, maker)}});
        EXPECT_THAT(project["tools/run.py"], HasSubstr("call_as_graph(first, x)")) << statement;
        EXPECT_THAT(entryScriptsOf(project.result), ElementsAre("tools/run.py")) << statement;
    }
}

TEST(ProjectIndex, FollowsArgumentsResultsAndAttributesIntoOtherFiles) {
    const PortedProject project(
        {{"nets.py", netModule + "def both():\n    return len, Net()\n"},
         {"base.py", "class Base:\n    def __init__(self, first):\n        self.first = first\n"},
         {"runner.py",
          "from base import Base\nclass Runner(Base):\n    def run(self, other, size):\n"
          "        return self.first(1), other(2), size(3)\n"},
         {"main.py",
          "import nets, runner\nsize, made = nets.both()\nrunner.Runner(made).run(nets.Net(), size=size)\n"}});
    EXPECT_THAT(project["runner.py"], HasSubstr("call_as_graph(self.first, 1), call_as_graph(other, 2), size(3)"));
    EXPECT_THAT(project["runner.py"], HasSubstr(withTf));
}

TEST(ProjectIndex, KnowsTensorFlowThatComesFromAnotherFile) {
    const PortedProject project(
        {{"common.py", withTf + "nn = tf.nn\n"},
         {"star.py", "from common import *\ndef f():\n    return tf.Session(), nn.dropout(x, 1)\n"},
         {"named.py", "import common\ndef f():\n    return common.tf.Session()\n"}},
        {.target = Target::Tf1});
    EXPECT_THAT(project["star.py"], HasSubstr("tf.Session(config=npu_config_proto()), npu_ops.dropout"));
    EXPECT_THAT(project["named.py"], HasSubstr("npu_config_proto()"));
}

TEST(ProjectIndex, DropsABatchOnlyIfEveryCallerTrains) {
    const std::string data = withTf + "def rows():\n    return tf.data.Dataset.range(50).batch(32)\n";
    const std::string train = "from data import rows\nmodel.fit(rows())\n";
    const PortRequest tf1{.target = Target::Tf1};
    EXPECT_THAT(PortedProject({{"data.py", data}, {"train.py", train}}, tf1)["data.py"], HasSubstr("drop_remainder"));
    for (const char* other : {"model.predict(data.rows())", "count(data.rows)", "for x in data.rows(): print(x)",
                              "table['a'] = data.rows()", "len(list(data.rows()))", "table = {'a': data}",
                              "load(name).rows()", "model.fit(data.rows().unbatch())",
                              "for x in data.rows():\n    if training:\n        optimizer.minimize(x)"}) {
        const PortedProject project(
            {{"data.py", data}, {"train.py", train}, {"other.py", fmt::format("import data\n{}\n", other)}}, tf1);
        EXPECT_EQ(project["data.py"], data) << other;
    }
}

TEST(EntryScripts, AreThoseThatRunAModel) {
    const PortedProject project(
        {{"nets.py", netModule + "def size():\n    return 3\n"},
         {"shared.py", "import nets\nmodel = nets.Net()\n"},
         {"bare.py", "from shared import model\nmodel.predict(x)\n"},
         {"guarded.py", "import nets\n" + asMain + "nets.Net()\n"},
         {"by_name.py", "import nets\ndef main(_):\n    nets.Net()\n" + asMain + "app.run()\n"},
         {"records.py", withTf + "import nets\n" + asMain + "tf.io.write_file(a, nets.size())\n"}});
    EXPECT_THAT(entryScriptsOf(project.result), ElementsAre("bare.py", "by_name.py", "guarded.py"));
}

TEST(EntryScripts, ThatOthersImportOpenTheDeviceOnlyWhenRun) {
    const PortedProject project(
        {{"train.py", netModule + asMain + "Net()\n"}, {"test.py", "from train import Net\n" + asMain + "Net()\n"}},
        {.target = Target::Tf2, .mode = "mixed_float16"});
    EXPECT_THAT(project["train.py"], HasSubstr(asMain + "npu.global_options().precision_mode_v2 = \"mixed_float16\"\n" +
                                               "    npu.open().as_default()\n" + withTf));
    EXPECT_THAT(project["test.py"], HasSubstr("\nnpu.open().as_default()\nfrom train"));
}

TEST(EntryScripts, LoadTheAdapterBelowAModuleOfSettings) {
    const PortedProject project({{"settings.py", "import os\nos.environ[\"A\"] = \"1\"\n" + withTf},
                                 {"train.py", "import settings\n" + netModule + "Net()\n"}});
    EXPECT_THAT(project["train.py"], testing::StartsWith("import settings\nimport npu_device"));
}

TEST(EntryScripts, GiveKerasItsSessionBeforeAnImportBuildsAModel) {
    const PortedProject project({{"nets.py", netModule + "model = Net()\n"},
                                 {"run.py", withTf + "from nets import model\n" + asMain + "model.predict(x)\n"}},
                                {.target = Target::Tf1});
    EXPECT_THAT(project["run.py"], HasSubstr("close_session, npu_keras_sess)\nfrom nets import model"));
}

TEST(EntryScripts, IncludeConsoleScriptsAndThoseThatImportByName) {
    const PortedProject project({{"setup.py", "setup(entry_points={'console_scripts': ['go = app.cli:run']})\n"},
                                 {"app/cli.py", netModule + "def run():\n    Net()\n"},
                                 {"load.py", "import importlib\nimportlib.import_module(name).Net().predict(x)\n"}});
    EXPECT_THAT(entryScriptsOf(project.result), ElementsAre("app/cli.py", "load.py"));
    EXPECT_THAT(project["app/cli.py"], HasSubstr("\nnpu.open()"));
}

TEST(EntryScripts, IncludeThoseWithAModelFromATableOrAnotherLibrary) {
    const PortedProject project(
        {{"nets.py", netModule + "ZOO = {'a': Net}\ndef get(name):\n    return ZOO[name]()\n"},
         {"infer.py", "import nets\nprint(nets.get('a')(x))\n"},
         {"unet.py", "import segmentation_models as sm\nmodel = sm.Unet()\nmodel.compile('adam')\nmodel.fit(x)\n"}});
    EXPECT_THAT(entryScriptsOf(project.result), ElementsAre("infer.py", "unet.py"));
}

TEST(Reach, CodeThatNothingRunsDoesNotChooseTheTarget) {
    const PortedProject project({{"train.py", netModule + "Net()\n"}, {"old.py", withTf + "slim = tf.contrib.slim\n"}},
                                {});
    EXPECT_EQ(project.result.target, Target::Tf2);
}

TEST(EagerCalls, AStepThatComputesWithAnArgumentIsWrappedOnlyIfThatIsNotFloat64) {
    const auto isWrapped = [](std::string_view caller) {
        return contains(port(fmt::format("{}import numpy as np\ndef step(y):\n    with tf.GradientTape() as tape:\n"
                                         "        return weight - y\n{}\n    step(y)\n",
                                         withTf, caller),
                             {.target = Target::Tf2}),
                        "@tf.function");
    };
    for (const char* caller : {"for x, y in tf.data.Dataset.zip(pair).batch(2):", "for y in [tf.ones(2)]:",
                               "data = np.ones(2).astype('float32')\nfor y in data:"}) {
        EXPECT_TRUE(isWrapped(caller)) << caller;
    }
    for (const char* caller : {"for y in frame.values:", "for y in np.array(tf.ones(2)):",
                               "(x, _), _ = tf.keras.datasets.mnist.load_data()\nfor y in x / 255.0:"}) {
        EXPECT_FALSE(isWrapped(caller)) << caller;
    }
}

TEST(EntryScripts, ThatCannotStartInTimeAreErrors) {
    const PortedProject project(
        {{"app/__init__.py", netModule + "class Shared:\n    model = Net()\n"},
         {"app/__main__.py", "from . import Shared\nShared.model.predict(x)\n"},
         {"config.py", withTf + "import os\nos.environ['ASCEND_DEVICE_ID'] = '1'\ntf.random.set_seed(0)\n"},
         {"train.py", "import config\n" + netModule + "Net()\n"}});
    EXPECT_THAT(project.listed(&PortedFile::findings),
                testing::IsSupersetOf({"app/__main__.py:1 start-too-late", "train.py:1 start-too-late"}));
}

TEST(ProjectIndex, ReplacesCudnnLayersThatComeFromAnotherFile) {
    const PortedProject project({{"common.py", withTf + "from tensorflow.compat.v1.keras.layers import CuDNNGRU\n"},
                                 {"run.py",
                                  "from common import tf, CuDNNGRU\n"
                                  "tf.keras.Sequential([CuDNNGRU(2), tf.keras.layers.CuDNNLSTM(2)])\ntf.contrib.x\n"}});
    EXPECT_THAT(project["common.py"], HasSubstr("import GRU\nCuDNNGRU = functools.partial(GRU, recurrent_activation"));
    EXPECT_THAT(project["run.py"], HasSubstr("[CuDNNGRU(2), tf.keras.layers.LSTM(2, "));
    EXPECT_THAT(project.listed(&PortedFile::findings), Contains("run.py:3 api-missing"));
}

TEST(EagerCalls, AStepIsNotWrappedIfAGraphWouldChangeIt) {
    const auto script = [](std::string_view inStep, std::string_view inLoop) {
        return fmt::format(
            "{}model = tf.keras.Sequential()\nargs, table, rate = Args(), {{}}, 1.0\n"
            "def scaled(x):\n    return rate * x\n"
            "def step(x, weight, optimizer):\n    with tf.GradientTape() as tape:\n"
            "        loss = tf.square(scaled(model(x))) * args.beta * table['beta']\n"
            "    optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_variables), x))\n"
            "    {}\noptimizer, weight = tf.keras.optimizers.SGD(), 1\n"
            "for epoch in range(3):\n    {}\n    step(x, weight, optimizer)\n",
            withTf, inStep, inLoop);
    };
    const PortRequest tf2{.target = Target::Tf2};
    EXPECT_THAT(port(script("return loss", "pass"), tf2), HasSubstr("@tf.function"));
    for (const char* inStep : {"history.insert(0, loss)", "if loss < 0:\n        raise ValueError",
                               "return f'{loss:.3f}'", "if tf.math.is_nan(loss):\n        return None"}) {
        EXPECT_THAT(port(script(inStep, "pass"), tf2), Not(HasSubstr("@tf.function"))) << inStep;
    }
    for (const char* inLoop :
         {"args.beta = epoch", "table['beta'] = epoch", "rate = epoch", "weight = min(1, epoch / 9)",
          "model.layers[0].trainable = True", "optimizer = tf.keras.optimizers.Adam()"}) {
        EXPECT_THAT(port(script("return loss", inLoop), tf2),
                    testing::AllOf(Not(HasSubstr("@tf.function")), HasSubstr("call_as_graph(model, x)")))
            << inLoop;
    }
}

TEST(EagerCalls, AModelIsNotWrappedIfAGraphWouldChangeIt) {
    const std::string net = withTf +
                            "class Net(tf.keras.Model):\n    def heat(self, t):\n        self.t = t\n"
                            "    def call(self, x):\n        return x / self.t\nmodel = Net()\n";
    const std::string noise = withTf +
                              "import random\nclass Noise(tf.keras.layers.Layer):\n    def call(self, x):\n"
                              "        return x + random.random()\nmodel = tf.keras.Sequential([Noise()])\n";
    EXPECT_THAT(port(net + "model(x)\nmodel.heat(2)\nmodel(x)\n", {.target = Target::Tf2}),
                Not(HasSubstr("call_as_graph")));
    EXPECT_THAT(port(net + "model.heat(2)\nmodel(x)\n", {.target = Target::Tf2}), HasSubstr("call_as_graph"));
    for (const std::string& text : {net + "for t in ts:\n    model.heat(t)\n    model(x)\n",
                                    net + "for t in ts:\n    model.t = t\n    model(x)\n", noise + "model(x)\n"}) {
        const PortedProject project({{"run.py", text}});
        EXPECT_THAT(project["run.py"], Not(HasSubstr("call_as_graph"))) << text;
        EXPECT_THAT(project.listed(&PortedFile::findings), ElementsAre(testing::EndsWith("eager-model-call"))) << text;
    }
}

TEST(EagerCalls, AreFoundHoweverTheModelIsReached) {
    const char* coder =
        "class Coder(tf.keras.Model):\n    def __init__(self):\n        self.first = tf.keras.layers.Dense(1)\n"
        "    def encode(self, x):\n        return self.first(x)\nCoder().encode(x)";
    for (const char* use :
         {"whole = Net()\nfor first in whole.layers[:2]:\n    first(x)",
          "for name, first in {'a': Net()}.items():\n    first(x)", "first = Net()\nfirst(batch.inputs)",
          "first = Net()\npool.map(lambda x: first(x), rows)",
          "first = getattr(tf.keras.applications, name)()\nfirst(x)",
          "import transformers\nfirst = transformers.TFBertModel.from_pretrained(name)\nfirst(x)",
          "first = Net()\nclass Base: pass\nclass Own(Base):\n    def test_step(self):\n        first(x)", coder}) {
        EXPECT_THAT(port(netModule + use + "\n", {.target = Target::Tf2}),
                    testing::ContainsRegex("call_as_graph\\((self\\.)?first, "))
            << use;
    }
}

TEST(Reach, SetsApartWhatNoEntryScriptRuns) {
    std::map<std::string, std::string> sources = {
        {"lib.py",
         withTf + "def used():\n    return tf.float64\ndef unused(kind=tf.float64):\n    return tf.float64\n"},
        {"old.py", withTf + "wide = tf.float64\n"},
        {"main.py", netModule + "import lib\nNet()\nlib.used()\n"}};
    const PortedProject project(sources);
    EXPECT_THAT(project.listed(&PortedFile::findings),
                ElementsAre("lib.py:3 unsupported-dtype", "lib.py:4 unsupported-dtype"));
    EXPECT_THAT(project.listed(&PortedFile::unreached),
                ElementsAre("lib.py:5 unsupported-dtype", "old.py:2 unsupported-dtype"));

    const std::string main = sources["main.py"];
    sources["main.py"] = main + "getattr(lib, name)()\n";
    EXPECT_THAT(PortedProject(sources).listed(&PortedFile::findings), Contains("lib.py:5 unsupported-dtype"));
    sources["main.py"] = main + "import importlib\nimportlib.import_module(name)\n";
    EXPECT_THAT(PortedProject(sources).listed(&PortedFile::unreached), IsEmpty());
}

TEST(ProjectIndex, SurvivesFilesAndClassesThatReferToEachOther) {
    const PortedProject project({{"a.py", "from b import *\nclass A(B): pass\ndef f(x):\n    return g(x)(x)\n"},
                                 {"b.py", "from a import *\nclass B(A): pass\ndef g(x):\n    return f(x)\n"},
                                 {"main.py", netModule + "from a import *\nNet()\nf(A().missing)(nowhere)\n"}});
    EXPECT_THAT(project["main.py"], Not(HasSubstr("call_as_graph")));
}

}  // namespace
}  // namespace npuwb::test

"""Operators that stay in float32: the module that marks them, ported scripts that use it, and sweeps."""

import json
import textwrap
from pathlib import Path

from environments import HERE, prefix, run_python
from sweep_case import SweepCase

EAGER = """
import numpy as np, tensorflow as tf

if __name__ == "__main__":
    layers = [tf.keras.layers.Dense(3, "tanh", kernel_initializer="ones", name=name) for name in "ab"]
    model = tf.keras.Sequential(layers)
    np.save("y.npy", model.predict(np.arange(10, dtype="float32").reshape(5, 2) / 9))
    nodes = model.predict_function._list_all_concrete_functions()[0].graph.as_graph_def().node
    print("marked:", [node.name for node in nodes if "_keep_dtype" in node.attr])
"""
SESSION = """
import numpy as np, tensorflow as tf

x = tf.placeholder(tf.float32, [None, 2], "x")
y = tf.tanh(tf.matmul(tf.tanh(x, "first"), tf.ones([2, 3])), "last")
with tf.Session() as session:
    np.save("y.npy", session.run(y, {x: np.arange(10, dtype="float32").reshape(5, 2) / 9}))
print("marked:", [node.name for node in session.graph_def.node if "_keep_dtype" in node.attr])
"""
SAVED = """
import numpy as np, tensorflow as tf
from tools.data import X

if __name__ == "__main__":
    model = tf.Module()
    model.scale = tf.Variable(0.5)
    model.f = tf.function(lambda x: tf.tanh(x * model.scale), input_signature=[tf.TensorSpec([None, 2])])
    tf.saved_model.save(model, "saved")
    loaded = tf.saved_model.load("saved")
    np.save("y.npy", loaded.f(tf.constant(X)).numpy())
"""
CASES = {"tf1": (SESSION, "last", "first"), "tf2": (EAGER, "sequential/b/Tanh", "sequential/a/Tanh")}
# Shows each graph that is imported, with the marks that it has.
SHOW_MARKS = """
import os, sys
if "NPUWB_OUT" in os.environ:
    sys.path.append(os.environ["NPUWB_SCRIPTS"])
    from npuwb_imports import after_import

    def watch(importer):
        stock = importer._ProcessGraphDefParam

        def show(graph_def, *rest):
            print("marked:", sorted(node.name for node in graph_def.node if "_keep_dtype" in node.attr), flush=True)
            return stock(graph_def, *rest)

        importer._ProcessGraphDefParam = show

    after_import("tensorflow.python.framework.importer", watch)
"""
MARKED_GRAPH = """
import numpy as np, tensorflow as tf
with tf.Graph().as_default() as graph:
    tf.square(tf.square(tf.square(tf.compat.v1.placeholder(tf.float32, [None, 2]), "own"), "plain"), "asked")
graph_def = graph.as_graph_def()
graph_def.node[1].attr["_keep_dtype"].i = 1
open("m.pb", "wb").write(graph_def.SerializeToString())
np.save("x.npy", np.arange(10, dtype="float32").reshape(5, 2) / 9)
"""


class KeepDtype(SweepCase):
    def port(self, script, *kept):
        tree = self.folder / f"in{len(list(self.folder.iterdir()))}"
        (tree / "tools").mkdir(parents=True)
        (tree / "tools/main.py").write_text(textwrap.dedent(script))
        words = [f"--keep={name}" for name in kept]
        return tree, Path(
            json.loads(self.npuwb("port", "-i", tree, "--mode=mixed_float16", *words, "--json").stdout)["output"]
        )

    def last_marks(self, step):
        lines = (self.run_folder / step / "log").read_text().splitlines()
        return [line for line in lines if line.startswith("marked:")][-1]

    def test_each_form_of_model_gets_exactly_its_marks(self):
        scripts = HERE.parents[1] / "resources/python"
        for name in CASES:
            with self.subTest(name):
                run_python(prefix(name), [HERE / "keep_dtype_forms.py"], self.folder / name, PYTHONPATH=scripts)

    def test_a_ported_script_in_a_subfolder_runs_and_names_what_it_did_not_find(self):
        for name, (script, kept, _) in CASES.items():
            with self.subTest(name):
                _, tree = self.port(script, kept, "no/such")
                done = run_python(
                    prefix(name), [tree / "tools/main.py"], self.folder / name, PYTHONPATH=HERE / "double"
                )
                self.assertIn(f"marked: ['{kept}']", done.stdout)
                self.assertIn("no node was found for no/such", done.stderr)
                self.assertNotIn(f"no node was found for {kept}", done.stderr)

    def test_a_sweep_replaces_a_scripts_list_and_blocklist(self):
        blocklist = self.folder / "list.json"
        blocklist.write_text('{"black-list": {"to-add": ["Tanh"]}}', "utf-8-sig")
        for name, (script, kept, other) in CASES.items():
            with self.subTest(name):
                original, ported = self.port(script, other)
                self.run_folder = self.folder / name
                words = ["--script=tools/main.py", "--original", original, "--ported", ported, "--result=y.npy"]
                self.sweep(name, *words, "--no-check", "--mode=mixed_float16", "--keep", kept, "--blocklist", blocklist)
                self.assertEqual(self.report["verdict"], "pass", self.report["sweep"])
                self.assertEqual(self.last_marks("mixed_float16"), f"marked: ['{kept}']")
                events = json.loads((self.run_folder / "mixed_float16/out/adapter.json").read_text())
                given = [event["options"] for event in events if event["name"] in ("device", "session")]
                self.assertEqual({Path(options["modify_mixlist"]).name for options in given}, {"npuwb_mixlist.json"})

    def test_a_name_of_the_ported_tree_that_marks_no_node_is_a_gap(self):
        original, ported = self.port(SESSION, "last", "no/such")
        words = ["--script=tools/main.py", "--original", original, "--ported", ported, "--result=y.npy"]
        self.sweep("tf1", *words, "--no-check", "--mode=mixed_float16")
        self.assertEqual((self.report["verdict"], self.modes["mixed_float16"]["unmarked"]), ("suspect", ["no/such"]))

    def test_a_sweep_tests_the_trees_own_call_in_a_module_that_loads_a_saved_model(self):
        original, ported = self.port(SAVED, "Tanh")
        for tree in (original, ported):
            (tree / "tools/data.py").write_text("X = [[0.25, 0.5], [1.0, 2.0]]\n")
        script = ported / "tools/main.py"
        script.write_text(script.read_text().replace("npu_keep_dtype.install()\n", "") + "npu_keep_dtype.install()\n")
        words = ["--script=tools/main.py", "--original", original, "--ported", ported, "--result=y.npy"]
        self.sweep("tf2", *words, "--no-check", "--mode=mixed_float16", "--keep=Tanh")
        mode = self.modes["mixed_float16"]
        self.assertEqual((mode["verdict"], mode["proven"], mode["unmarked"]), ("suspect", True, ["Tanh"]))

    def test_a_script_for_python_m_finds_its_package(self):
        (self.folder / "app").mkdir()
        (self.folder / "app/data.py").write_text("X = 7\n")
        start = "import npuwb_script; npuwb_script.run_as_main('app/main.py', ['a'])"
        for package in ("app", ""):
            code = f"import sys\nfrom {package}.data import X\nprint(__name__, X, sys.argv[1:])\n"
            (self.folder / "app/main.py").write_text(code)
            (self.folder / "start").mkdir(exist_ok=True)
            (self.folder / "start/start.py").write_text(start)
            scripts = HERE.parents[1] / "resources/python"
            done = run_python(prefix("tf2"), ["start/start.py"], self.folder, PYTHONPATH=scripts)
            self.assertEqual(done.stdout, "__main__ 7 ['a']\n")

    def test_a_swept_model_gets_marks_beside_its_own(self):
        run_python(prefix("tf1"), ["-c", MARKED_GRAPH], self.folder)
        (self.folder / "sitecustomize.py").write_text(SHOW_MARKS)
        with (self.folder / "set_env.sh").open("a") as script:
            script.write(f'PYTHONPATH="$PYTHONPATH:{self.folder}"\n')
        words = ["--model=m.pb", "--input=x.npy", "--no-check", "--mode=force_fp16"]
        for name in CASES:
            with self.subTest(name):
                self.run_folder = self.folder / name
                self.sweep(name, *words, "--keep=asked")
                self.assertEqual(self.report["verdict"], "pass", self.report["sweep"])
                self.assertEqual(self.last_marks("force_fp16"), "marked: ['asked', 'own']")
        self.run_folder = self.folder / "mistake"
        self.assertIn("no operator or scope none", self.sweep("tf1", *words, "--keep=none")["reference"]["failure"])

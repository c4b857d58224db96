"""`npuwb preview` with real TensorFlow."""

import json
import math
import os
import random
import struct
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

from environments import HERE, prefix, run, run_python

SCRIPTS = HERE.parents[1] / "resources/python"
# With 11 fraction bits this is 1 + 2^-11, with 10 it is 1 + 2^-10, and with 7 it is 1.
PROBE = 1 + 2**-11 + 2**-14
ROUND = """
import json, numpy as np
from preview_rounding import to_float16, to_fraction_bits
x = np.array(json.load(open("bits.json")), np.uint32).view(np.float32)
results = [to_fraction_bits(x, 11), to_fraction_bits(x, 10), to_fraction_bits(x, 7)]
print(json.dumps([y.tolist() for y in results + [to_float16(x, False), to_float16(x, True)]]))
"""


def float_of(bits):
    return struct.unpack("<f", struct.pack("<I", bits))[0]


def exactly_rounded(value, bits, least_exponent, most_exponent, clips=False):
    """In rational numbers, whose `round` takes ties to even."""
    if math.isnan(value) or value == 0:
        return value
    largest = (2 - 2.0**-bits) * 2.0**most_exponent
    result = abs(value)
    if math.isfinite(value):
        step = Fraction(2) ** (max(math.frexp(value)[1] - 1, least_exponent) - bits)
        result = float(round(Fraction(result) / step) * step)
    return math.copysign(result if result <= largest else largest if clips else math.inf, value)


def write_npy(path, shape, values):
    header = str({"descr": "<f4", "fortran_order": False, "shape": tuple(shape)}).ljust(117) + "\n"
    path.write_bytes(b"\x93NUMPY\1\0\x76\0" + header.encode() + struct.pack(f"<{len(values)}f", *values))


def by_mode(result, key):
    return {mode["mode"]: mode[key] for mode in result["preview"]["modes"]}


class Rounding(unittest.TestCase):
    def test_agrees_with_rational_arithmetic(self):
        generator = random.Random(1)
        # For every exponent, subnormals, Inf and NaN among them: a tie at each bit, odd and even, and its neighbours.
        fractions = {0, 0x7FFFFF, 0x7FF000, 0x7FEFFF}
        fractions |= {
            ((odd << place) + near) & 0x7FFFFF for place in range(23) for odd in (1, 3) for near in (-1, 0, 1)
        }
        patterns = [generator.getrandbits(1) << 31 | power << 23 | part for power in range(256) for part in fractions]
        patterns += [0, 1 << 31, 0x7F800000, 0xFF800000, 0xFFFFFFFF]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "bits.json").write_text(json.dumps(patterns))
            results = json.loads(run_python(prefix("tf2"), ["-c", ROUND], Path(folder), PYTHONPATH=SCRIPTS).stdout)
        formats = [(11, -126, 127), (10, -126, 127), (7, -126, 127), (10, -14, 15), (10, -14, 15, True)]
        for form, values in zip(formats, results, strict=True):
            wrong = [
                hex(bits)
                for bits, value in zip(patterns, values, strict=True)
                if repr(value) != repr(exactly_rounded(float_of(bits), *form))
            ]
            self.assertEqual(wrong[:5], [], form)


class Rules(unittest.TestCase):
    def test_hold_in_both_versions_of_tensorflow(self):
        for name in ("tf1", "tf2"):
            with self.subTest(name), tempfile.TemporaryDirectory() as folder:
                done = run_python(prefix(name), [HERE / "preview_rule_cases.py"], Path(folder), PYTHONPATH=SCRIPTS)
                self.assertRegex(done.stderr, r"Ran \d\d tests.*\s+OK")


class Preview(unittest.TestCase):
    @classmethod
    def npuwb(cls, *arguments):
        return run([os.environ["NPUWB"], *arguments], (0, 1, 2), cwd=cls.folder, env={**os.environ, "HOME": cls.folder})

    @classmethod
    def preview(cls, name, *arguments, environment="tf2"):
        python = prefix(environment) / "bin/python"
        return json.loads(cls.npuwb("preview", *arguments, "--python", python, "-o", name, "--json", "-q").stdout)

    @classmethod
    def from_builder(cls, name, builder, shape, flags, value=None):
        generator = random.Random(1)
        write_npy(cls.folder / f"{name}.npy", shape, [value or generator.gauss(0, 1) for _ in range(math.prod(shape))])
        return cls.preview(name, "--builder", builder, "--input", f"{name}.npy", *flags.split())

    @classmethod
    def from_checkpoint(cls):
        run_python(prefix("tf1"), ["-c", "import make_models; make_models.make_v1()"], cls.folder, PYTHONPATH=HERE)
        flags = "--model v1/model.ckpt-7 --input v1_x.npy --feed doubled=true --output logits"
        return cls.preview("old", *flags.split(), "--modes", "allow_fp32,allow_hf32,origin,fp16", environment="tf1")

    @classmethod
    def setUpClass(cls):
        prefix("tf1"), prefix("tf2")
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        for name in ("make_models.py", "preview_models.py"):
            (cls.folder / "source").mkdir(exist_ok=True)
            (cls.folder / "source" / name).write_text((HERE / name).read_text())
        lists = {
            "list": {"black-list": {"to-add": ["MatMulV2", "Matmul", "Erf"]}},
            "dropped": {"black-list": {"to-add": ["MatMul"]}, "gray-list": {"to-add": ["MatMulV2"]}},
            "square": {"black-list": {"to-add": ["Square"]}},
        }
        for name, content in lists.items():
            (cls.folder / f"{name}.json").write_text(json.dumps(content) + "\r\n", "utf-16")
        modes = "--modes allow_fp32,allow_hf32,mixed_float16,force_fp16"
        usual, own = "source/make_models.py:", "source/preview_models.py:"
        previews = {
            "dense": (usual + "dense", [6, 8], modes + " --batch 4"),
            "conv": (usual + "conv", [6, 12, 12, 3], modes),
            "lstm": (usual + "lstm", [6, 5, 6], modes),
            "products": (own + "products", [1, 1], "", PROBE),
            "strict": (own + "products", [1, 1], "--modes allow_hf32 --criterion matmul:max_diff<=1e-6", PROBE),
            "products950": (own + "products", [1, 1], "--chip 950 --modes allow_hf32", PROBE),
            "overflow": (own + "overflowing", [2, 4], "--modes mixed_float16,force_fp32,mixed_bfloat16", 1),
            "blocked": (own + "overflowing", [2, 4], "--modes mixed_float16 --blocklist list.json", 1),
            "dropped": (own + "overflowing", [2, 4], "--mode mixed_float16 --blocklist dropped.json", 1),
            "rms": (own + "normalised", [2, 16], "--mode mixed_float16 --tol 0.02", 255),
            "rms_blocked": (own + "normalised", [2, 16], "--mode mixed_float16 --blocklist square.json", 255),
            "cancelling": (own + "cancelling", [8, 4], "--modes allow_hf32,force_fp16"),
            "clipped": (own + "overflowing", [2, 4], "--chip 910 --keep model/narrow", 1),
        }
        with ThreadPoolExecutor(2) as pool:
            futures = {"old": pool.submit(cls.from_checkpoint)}
            futures |= {name: pool.submit(cls.from_builder, name, *rest) for name, rest in previews.items()}
        cls.results = {name: future.result() for name, future in futures.items()}

    def text_of(self, name):
        return " ".join(self.npuwb("runs", name).stdout.split())

    def differences(self, name, mode):
        return {one["key"]: one["max_diff"] for one in self.results[name]["comparisons"] if one["mode"] == mode}

    def test_a_criterion_judges_its_output(self):
        failed = [one["key"] for one in self.results["strict"]["comparisons"] if one["verdict"] != "pass"]
        self.assertEqual(failed, ["matmul"])

    def test_without_rounding_the_output_is_the_reference(self):
        for name in ("dense", "conv", "lstm", "old"):
            with self.subTest(name):
                self.assertEqual(list(self.differences(name, "allow_fp32").values()), [0])
                self.assertTrue(0 < max(self.differences(name, "allow_hf32").values()) < 1e-2)
                self.assertEqual(set(by_mode(self.results[name], "verdict").values()), {"pass"})

    def test_random_weights_are_no_pass_of_the_model(self):
        self.assertEqual([self.results[name]["verdict"] for name in ("dense", "old")], ["suspect", "pass"])
        self.assertTrue(self.results["dense"]["preview"]["untrained_weights"])
        self.assertIn("has random weights from its builder", self.text_of("dense"))

    def test_counts_the_operators_that_it_rewrites(self):
        expected = {"dense": [0, 2, 6, 6], "conv": [0, 3, 9, 9], "lstm": [0, 3, 15, 20], "old": [0, 3, 1, 12]}
        for name, counts in expected.items():
            with self.subTest(name):
                self.assertEqual(list(by_mode(self.results[name], "rewritten").values()), counts)
                self.assertEqual(self.results[name]["preview"]["unemulated_operators"], 0)
        self.assertEqual(self.results["products"]["preview"]["unemulated_types"], {"Lgamma": 1})

    def test_every_matrix_operator_rounds_as_its_chip_does(self):
        for name, mode, rounded in [
            ("products", "allow_hf32", 1 + 2**-11),
            ("products950", "allow_hf32", 1 + 2**-10),
            ("products", "allow_fp32_to_fp16", 1 + 2**-10),
            ("products", "mixed_bfloat16", 1),
        ]:
            with self.subTest(name=name, mode=mode):
                differences = self.differences(name, mode)
                self.assertEqual(differences.pop("unknown"), 0)
                self.assertEqual(list(differences.values()), [abs(PROBE - rounded)] * 8)

    def test_names_the_layer_that_overflows(self):
        result = self.results["overflow"]
        ranges = [(one["name"], one["kind"], one["tensor"]) for one in result["preview"]["ranges"]]
        expected = [("wide", "exceeds", "output"), ("narrow", "exceeds", "input"), ("faint", "underflows", "output")]
        self.assertEqual(ranges, [(f"model/{layer}/MatMul", kind, tensor) for layer, kind, tensor in expected])
        self.assertEqual(result["preview"]["ranges"][0]["peak"], 80000)
        self.assertEqual(list(by_mode(result, "verdict").values()), ["fail", "fail", "pass"])
        # With float32 outputs, the value first meets float16 as the next layer's input.
        self.assertEqual(
            list(by_mode(result, "overflowed").values()), [["model/wide/MatMul"], ["model/narrow/MatMul"], []]
        )

    def test_a_normalisation_overflows_by_the_lists_of_cann(self):
        preview = self.results["rms"]["preview"]
        self.assertEqual(self.results["rms"]["verdict"], "fail")
        self.assertEqual(preview["modes"][0]["overflowed"], ["model/rms/Square"])
        self.assertEqual(preview["lists"]["source"], "built-in")
        self.assertEqual(preview["blocklist"], json.loads((self.folder / "square.json").read_text("utf-16")))
        self.assertRegex(preview["tune_command"], r"^npuwb tune --builder .*normalised --input .*--tol 0.02 .*--python")
        self.assertIn("CANN's lists for the Ascend 910B", self.text_of("rms"))

    def test_the_blocklist_cures_the_overflow_and_a_pass_gets_no_advice(self):
        result = self.results["rms_blocked"]
        self.assertEqual(result["verdict"], "pass")
        self.assertEqual([result["preview"][key] for key in ("blocklist", "tune_command")], [None, None])

    def test_advises_the_search_where_no_blocklist_would_do(self):
        for name, mode in (("overflow", "mixed_float16"), ("cancelling", "force_fp16")):
            self.assertIsNone(self.results[name]["preview"]["blocklist"])
            self.assertIn("--mode " + mode, self.results[name]["preview"]["tune_command"])

    def test_a_blocklist_is_read_with_the_names_of_cann(self):
        self.assertEqual([self.results[name]["verdict"] for name in ("blocked", "dropped")], ["pass", "fail"])
        self.assertRegex(self.text_of("blocked"), r'"Matmul". Did you mean MatMul, MatMulV2.* in this model: Erf\.')
        self.assertIn("to-remove of white-list", self.text_of("dropped"))

    def test_the_first_910_clips_and_lacks_two_modes(self):
        result = self.results["clipped"]
        self.assertEqual(result["preview"]["lacking_modes"], ["allow_hf32", "mixed_bfloat16"])
        self.assertEqual(list(by_mode(result, "rewritten").values()), [3, 3, 3])
        self.assertEqual(by_mode(result, "overflowed")["force_fp16"], ["model/wide/MatMul"])
        self.assertTrue(0 < max(self.differences("clipped", "force_fp16").values()) < 1e-6)
        self.assertIn("The lists for Ascend 910 (910A) may differ", result["preview"]["lists"]["description"])

    def test_everything_says_that_it_is_emulated(self):
        self.assertEqual({one["emulated"] for result in self.results.values() for one in result["comparisons"]}, {True})
        self.assertIn("not checked against a device", self.results["dense"]["notice"])
        self.assertIn("emulated on CPU", " ".join(self.npuwb("runs", "dense").stdout.split()))
        (self.folder / "copy.npz").write_bytes((self.folder / "dense/preview/out/force_fp16.npz").read_bytes())
        copy = self.npuwb("compare", "dense/preview/out/reference.npz", "copy.npz", "--json")
        self.assertTrue(json.loads(copy.stdout)["emulated"])

    def test_refuses_bad_settings_before_it_runs(self):
        (self.folder / "bad.json").write_text('{"black-list": {"add": ["MatMul"]}}')
        for flags, words in [
            ("--chip 310", "no chip family"),
            ("--chip 910 --modes allow_hf32", "has no HF32"),
            ("--modes allow_fp32_to_bf16", "cannot be emulated"),
            ("--modes origin --keep a", "only in a mode that uses 16 bits"),
            ("--modes fp16 --blocklist list.json", "only to the mixed modes"),
            ("--blocklist bad.json", "black-list.add"),
        ]:
            with self.subTest(flags):
                result = self.npuwb("preview", "--model", "v1_saved", "--input", "v1_x.npy", *flags.split())
                self.assertEqual(result.returncode, 2)
                self.assertIn(words, " ".join(result.stderr.split()))

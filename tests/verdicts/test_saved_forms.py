"""One table of predictions, as pandas, h5py, openpyxl and NumPy really save it."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy as np
import pandas as pd

CLASSES = ["cat", "dog", "fox"]


def make_frame(rows):
    powers = np.exp(2 * np.random.default_rng(rows).standard_normal((rows, 3)))
    return pd.DataFrame(powers / powers.sum(1, keepdims=True), [f"img{i}.jpg" for i in range(rows)], CLASSES)


def with_file_column(frame):
    return frame.rename_axis("file").reset_index()


def save_cells(cell):
    return lambda frame, path: pd.DataFrame({"file": frame.index, "s": [*map(cell, frame.to_numpy())]}).to_csv(path)


def save_hdf5(text_type, **options):
    def save(frame, path):
        with h5py.File(path, "w") as file:
            file["run/ids"] = np.array(frame.index, text_type)
            file["run/classes"] = np.array(CLASSES, text_type)
            file.create_dataset("run/probs", data=frame.to_numpy(), **options)
            file["seconds"] = frame.iloc[0, 0] * 1e4

    return save


def save_json(make):
    return lambda frame, path: path.write_text(json.dumps(make(frame)))


FORMS = {
    **{
        f"{orient}.json": lambda f, p, o=orient: f.to_json(p, orient=o)
        for orient in ("columns", "index", "split", "table")
    },
    **{
        f"file-{orient}.json": lambda f, p, o=orient: with_file_column(f).to_json(p, orient=o)
        for orient in ("columns", "index", "split", "table", "records", "values")
    },
    "lines.jsonl": lambda f, p: with_file_column(f).to_json(p, orient="records", lines=True),
    "by-id.json": save_json(lambda f: dict(zip(f.index, f.to_numpy().tolist(), strict=True))),
    "by-id-and-class.json": save_json(lambda f: {"model": "m", "predictions": f.to_dict("index")}),
    "table.csv": lambda f, p: f.to_csv(p),
    "book.xlsx": lambda f, p: f.to_excel(p),
    "arrays.csv": save_cells(lambda row: row),
    "wrapped-arrays.csv": save_cells(lambda row: np.array2string(row, max_line_width=20)),
    "numpy-2-lists.csv": save_cells(lambda row: "[" + ", ".join(f"np.float64({value})" for value in row) + "]"),
    "tensors.csv": save_cells(lambda row: f"tf.Tensor({row}, shape=(3,), dtype=float32)"),
    "plain.h5": save_hdf5("S", dtype="f4"),
    "packed.h5": save_hdf5(h5py.string_dtype(), dtype=">f8", compression="gzip", shuffle=True),
    "names.npz": lambda f, p: np.savez(p, files=[*f.index], probs=f.to_numpy(), classes=CLASSES),
}


class SavedForms(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def compare(self, *words, given=None):
        command = [os.environ["NPUWB"], "compare", *words, "--json"]
        done = subprocess.run(command, cwd=self.folder, input=given, capture_output=True, check=False)
        self.assertLess(done.returncode, 2, done.stderr)
        return json.loads(done.stdout)

    def test_each_form_matches_rows_by_name_and_names_a_changed_decision(self):
        for rows in (5, 2000):
            reference = make_frame(rows)
            reference.to_csv(self.folder / "cpu.csv")
            healthy = (reference * (1 + 1e-4)).iloc[::-1]
            faulty = healthy.copy()
            faulty.loc["img3.jpg"] = np.roll(faulty.loc["img3.jpg"], 1)
            for name, save in FORMS.items():
                with self.subTest(name=name, rows=rows):
                    for side, frame in (("cpu", reference), ("good", healthy), ("bad", faulty)):
                        save(frame, self.folder / f"{side}-{name}")
                    good, bad = self.compare(f"cpu-{name}", f"good-{name}", f"bad-{name}")["comparisons"]
                    self.assertEqual((good["verdict"], good["kind"], good["shape"]), ("pass", "classes", [rows, 3]))
                    self.assertEqual((bad["verdict"], bad["decisions"]["changed"]), ("fail", 1))
                    self.assertEqual(bad["decisions"]["changes"][0]["names"][0], "img3.jpg")
                    if name != "file-values.json":
                        self.assertEqual(self.compare("cpu.csv", f"good-{name}")["verdict"], "pass")

    def test_a_frame_without_names_is_read_the_right_way_round(self):
        values = make_frame(7).to_numpy()
        np.save(self.folder / "cpu.npy", values)
        for orient in ("columns", "index", "split", "table", "records", "values"):
            with self.subTest(orient=orient):
                pd.DataFrame(values).to_json(self.folder / "npu.json", orient=orient)
                for pair in (("cpu.npy", "npu.json"), ("npu.json", "cpu.npy")):
                    (result,) = self.compare(*pair)["comparisons"]
                    self.assertEqual((result["verdict"], result["shape"]), ("pass", [7, 3]))

    def test_every_sheet_of_a_workbook_is_compared(self):
        for name, factor in (("cpu.xlsx", 1), ("npu.xlsx", 2)):
            with pd.ExcelWriter(self.folder / name) as book:
                make_frame(4).to_excel(book, sheet_name="first")
                (factor * make_frame(6)).to_excel(book, sheet_name="second")
        results = self.compare("cpu.xlsx", "npu.xlsx")["comparisons"]
        self.assertEqual([result["verdict"] for result in results], ["pass", "fail"])

    def test_hdf5_in_many_small_chunks_gives_every_value(self):
        values = np.random.default_rng(0).random((10_001, 5), dtype=np.float32)
        np.save(self.folder / "cpu.npy", values)
        for chunks in ((3, 2), (10_001, 1), (20_000, 5)):
            with self.subTest(chunks=chunks):
                with h5py.File(self.folder / "npu.h5", "w") as file:
                    file.create_dataset("p", data=values, chunks=chunks, maxshape=(None, 5))
                (result,) = self.compare("cpu.npy", "npu.h5")["comparisons"]
                self.assertEqual((result["count"], result["max_diff"]), (values.size, 0))

    def test_hdf5_never_follows_a_link_to_another_file(self):
        (self.folder / "secret.bin").write_bytes(bytes(16))
        for name in ("other.h5", "cpu.h5", "npu.h5"):
            with h5py.File(self.folder / name, "w") as file:
                file["p"] = np.float16([0.5, 0.25])
                file["link"] = h5py.ExternalLink("other.h5", "p")
                file.create_dataset("outside", (4,), "f4", external=[(str(self.folder / "secret.bin"), 0, 16)])
                file["pairs"] = np.array([1j])
        result = self.compare("cpu.h5", "npu.h5")
        self.assertEqual(result["verdict"], "suspect")
        self.assertEqual([one["key"] for one in result["not_compared"]], ["link", "outside", "pairs"])
        piped = self.compare("cpu.h5", "/dev/stdin", "--key", "p", given=(self.folder / "npu.h5").read_bytes())
        self.assertEqual(piped["verdict"], "pass")

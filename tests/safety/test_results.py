"""A sweep never deletes or hides what it did not write."""

import os
import time

from workbench import WorkbenchCase, wait_for

SAVE = "\njson.dump([1.5, 2.5], open('out/y.json', 'w'))\n"


class ResultFolder(WorkbenchCase):
    def in_place(self):
        return {"script": f"host:{self.project}/main.py", "result": "out"}

    def pausing_script(self, before=""):
        pause = f"pathlib.Path('{self.folder}/waiting').touch()\n"
        pause += f"while not os.path.exists('{self.folder}/go'): time.sleep(0.01)\n"
        self.script(before + "\n" + pause, SAVE)

    def test_weights_in_it_stay_in_view_and_are_no_result(self):
        self.write("project/out/weights.json", "[7]")
        self.script("assert open('out/weights.json').read() == '[7]'", SAVE)
        for name, what in [("copy", {"result": "out"}), ("in place", self.in_place())]:
            self.run_folder = self.folder / name
            self.sweep(**what)
            self.assertEqual(os.listdir(self.run_folder / "cpu/out/cpu"), ["y.json"])
            self.assertEqual(os.listdir(self.project / "out"), ["weights.json"])

    def test_what_another_job_writes_meanwhile_stays(self):
        earlier = self.write("project/out/y.json", "[9, 9]")
        state = self.write("project/out/checkpoint", "step 1")
        self.pausing_script()
        process = self.start(*self.sweep_words(**self.in_place()))
        wait_for(self.folder / "waiting")
        checkpoint = self.write("project/out/ckpt/2.data", "hours of training")
        state.write_text("step 2")
        self.write("go")
        self.assertIn(".checkpoint.before-npuwb", self.finish(process).stdout)
        self.assertEqual([path.read_text() for path in (checkpoint, state)], ["hours of training", "step 2"])
        self.assertEqual(earlier.read_text(), "[9, 9]")

    def test_a_file_that_another_program_overwrote_is_kept_beside_it(self):
        self.write("project/out/y.json", "[9, 9]")
        self.script("os.system('echo [1.5,2.5] > out/y.json')", "")
        self.assertIn("were overwritten", self.sweep(statuses=[1], **self.in_place()).stdout)
        self.assertEqual([path.read_text() for path in self.project.glob("out/.y.json.before-*")], ["[9, 9]"])

    def test_files_come_back_after_a_script_that_empties_the_folder_is_cancelled(self):
        weights = self.write("project/out/deep/weights.json", "[7]")
        self.pausing_script("import shutil; shutil.rmtree('out')")
        self.sweep("--detach", **self.in_place())
        wait_for(self.folder / "waiting")
        self.npuwb("runs", self.run_folder, "--cancel")
        while any(path.is_dir() for path in self.home.glob(".cache/npu-workbench/results/*")):
            time.sleep(0.01)
        self.assertEqual(weights.read_text(), "[7]")

    def test_an_earlier_file_that_the_script_skips_prevents_a_pass(self):
        self.write("project/out/b.csv", "1")
        self.script("", SAVE)
        for name, what in [("copy", {"result": "out"}), ("in place", self.in_place())]:
            self.run_folder = self.folder / name
            self.assertIn("out/b.csv", self.sweep(statuses=[1], **what).stdout)

    def test_an_earlier_file_that_the_script_builds_on_prevents_a_pass(self):
        result = self.write("y.json", "[1.5]")
        self.script(f"kept = open('{result}').read(); open('{result}', 'w').write(kept)", "")
        self.assertIn("earlier run", self.sweep(result=result, statuses=[1]).stdout)

    def test_a_result_file_that_another_job_wrote_stays_and_prevents_a_pass(self):
        result = self.folder / "y.json"
        self.script(f"os.system('echo [1.5,2.5] > {result}')", "")
        self.assertIn("from another program", self.sweep(result=result, statuses=[1]).stdout)
        self.assertEqual(result.read_text(), "[1.5,2.5]\n")

    def test_a_run_keeps_the_encoding_of_its_results(self):
        self.script("""open('y.json', 'w', encoding='gbk').write('{"得分": [1.5], "时间": [%f]}' % time.time())""", "")
        self.sweep("--exclude", "时间", "--encoding", "GBK", result="y.json")
        self.npuwb("runs", self.run_folder)
        self.npuwb("runs", self.run_folder, "--repeat")

    def test_a_script_may_read_what_it_has_just_written(self):
        result = self.write("y.json", "[9]")
        self.script(f"open('{result}', 'w').write('[1.5]'); open('{result}').read()", "")
        self.sweep(result=result)
        self.assertEqual(result.read_text(), "[9]")

    def test_a_file_that_the_script_only_moved_there_stays(self):
        os.utime(self.write("project/inbox/image.png", "pixels"), (0, 0))
        self.script("os.mkdir('out'); os.rename('inbox/image.png', 'out/image.png'); sys.exit(1)", "")
        self.sweep(statuses=[1], **self.in_place())
        self.assertEqual((self.project / "out/image.png").read_text(), "pixels")

    def test_a_folder_that_the_script_renames_into_place_is_its_own(self):
        self.script(
            """
            import pickle
            assert pickle.loads(pickle.dumps([open, os.rename])) == [open, os.rename] and open.__name__ == "open"
            os.mkdir("draft")
            pathlib.Path("draft/y.json").write_text("[1.5]")
            os.rename("draft", "out")
        """,
            "",
        )
        self.sweep(**self.in_place())
        self.assertEqual(os.listdir(self.project), ["main.py"])

    def test_an_earlier_result_is_not_taken_for_a_new_one(self):
        self.write("project/out/y.json", "[1.5, 2.5]")
        self.script("", "")
        for name, what in [("copy", {"result": "out"}), ("in place", self.in_place())]:
            self.run_folder = self.folder / name
            self.assertIn("did not write", self.sweep(statuses=[1], **what).stdout)

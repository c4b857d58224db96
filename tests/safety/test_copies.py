"""Nothing that is copied can write back to the original, and no copy is more open than its source."""

import json
import os
import unittest

from workbench import LIST, MEBIBYTE, NOBODY, TENSORFLOW, WorkbenchCase, mode_of, open_to_others

WEIGHTS = 17 * MEBIBYTE


class RunCopies(WorkbenchCase):
    def test_each_step_gets_a_fresh_copy_of_a_large_file(self):
        weights = self.sparse("project/model.h5", WEIGHTS)
        self.write("project/sub/kept.txt", "kept")
        self.write("project/edited.txt", "one")
        self.script(f"""
            assert os.path.getsize("model.h5") == {WEIGHTS} and not os.path.exists("made")
            assert (open("sub/kept.txt").read(), open("edited.txt").read()) == ("kept", "one")
            open("model.h5", "w").write("new")
            open("edited.txt", "w").write("two")
            os.makedirs("made/deep")
            os.chmod("made", 0o500)
            os.rename("sub", "other")
            os.symlink("other", "sub")
        """)
        self.sweep("--twice")
        self.assertEqual(weights.stat().st_size, WEIGHTS)

    def test_links_into_the_project_lead_to_the_copy(self):
        weights = self.write("project/real/w.h5", "weights")
        (self.folder / "alias").symlink_to(self.project)
        for name, target in [("a", weights.parent), ("b", "../project/real"), ("c", self.folder / "alias/real")]:
            (self.project / name).symlink_to(target)
        (self.project / "new").symlink_to(self.project / "real/new.h5")
        self.script("""
            for path in ("a/w.h5", "b/w.h5", "c/w.h5", "new"):
                open(path, "a").write("!")
            assert open("real/w.h5").read() == "weights!!!" and os.path.exists("real/new.h5")
        """)
        self.sweep()
        self.assertEqual((weights.read_text(), os.listdir(weights.parent)), ("weights", ["w.h5"]))

    def test_a_host_gets_large_weights(self):
        self.sparse("project/model.h5", WEIGHTS)
        self.script(f"assert os.path.getsize('model.h5') == {WEIGHTS}")
        self.sweep(*self.server().flags)

    def test_data_too_large_to_copy_is_shared_only_by_name(self):
        self.sparse("project/data/train.bin", 50 << 30)
        self.script("open('data/seen', 'w')")
        self.assertIn("data (50", self.sweep(statuses=[2]).stderr)
        self.assertFalse(self.run_folder.exists())
        self.sweep("--share", "project/data")
        self.assertTrue((self.project / "data/seen").exists())
        self.npuwb("runs", self.run_folder, "--repeat", cwd=self.home)

    def test_a_copy_that_does_not_fit_is_refused_before_it_starts(self):
        room = os.statvfs(self.folder)
        self.sparse("project/data.bin", room.f_bavail * room.f_frsize * 3 // 4)
        self.script()
        self.run_folder.mkdir()
        self.assertIn("is free", self.sweep("--copy", ".", statuses=[2]).stderr)
        self.assertEqual(os.listdir(self.run_folder), [])

    def test_a_shared_part_can_be_another_place_on_the_host(self):
        server = self.server()
        self.write("project/data/x", "here")
        self.write("server/sets/x", "there")
        self.script("assert open('data/x').read() == 'there'")
        self.assertIn("not on the host", self.sweep(*server.flags, "--share", "data=host:none", statuses=[2]).stderr)
        self.assertEqual(os.listdir(server.home / ".cache/npu-workbench/runs"), [])
        self.sweep(*server.flags, "--share", "data=host:sets")

    def test_a_run_that_lacks_linked_weights_passes_only_once_the_user_has_decided(self):
        self.script(LIST)
        (self.project / "w.h5").symlink_to(self.write("store/w.h5", "weights"))
        answer = json.loads(self.sweep("--json", statuses=[1]).stdout)
        self.assertEqual([answer["verdict"], answer["comparisons"][0]["verdict"]], ["suspect"] * 2)
        for flag, files in [("--leave-out", ["main.py"]), ("--copy", ["main.py", "w.h5"])]:
            self.run_folder = self.folder / flag[2:]
            self.sweep(flag, "w.h5")
            self.assertEqual(self.files_seen(), files)

    def test_a_name_that_means_nothing_is_refused(self):
        self.script()
        for words in (["--share", "dta"], ["--copy", "../home"], ["--copy", "main.py", "--leave-out", "main.py"]):
            self.assertIn(words[-1] + ":", self.sweep(*words, statuses=[2]).stderr)


class PortedTree(WorkbenchCase):
    def test_a_large_file_is_copied(self):
        weights = self.sparse("project/model.h5", 257 * MEBIBYTE)
        (self.port() / "model.h5").write_text("new")
        self.assertEqual(weights.stat().st_size, 257 * MEBIBYTE)

    def test_no_link_leads_back(self):
        weights = self.write("project/w.h5", "weights")
        (self.folder / "alias").symlink_to(self.project)
        self.write("store/x")
        (self.folder / "store/back").symlink_to(weights)
        for name, target in [("a", self.folder / "alias/w.h5"), ("up", ".."), ("store", "../store")]:
            (self.project / name).symlink_to(target)
        (self.project / "key").symlink_to(self.write("home/.aws/credentials"))
        tree = self.port()
        for name in ("a", "store/back", "store/x"):
            (tree / name).write_text("new")
        self.assertEqual([path.read_text() for path in (weights, self.folder / "store/x")], ["weights", ""])
        self.assertEqual((tree / "w.h5").read_text(), "new")
        self.assertEqual(sorted(os.listdir(tree)), ["a", "key", "store", "train.py", "w.h5"])
        self.assertTrue((tree / "key").is_symlink())
        self.assertIn("left out: up", self.port_remarks)
        self.assertEqual((self.port("--share", "store") / "store").resolve(), self.folder / "store")

    def test_linked_data_is_copied_as_named(self):
        for name in ("store/sub/x", "store/logs/x", "project/big/w.h5", "python/pyvenv.cfg"):
            self.write(name, name)
        links = {"a": "../store/sub", "b": "../store", "w.h5": "big/w.h5", "log": "/dev/null", ".venv": "../python"}
        for name, target in links.items():
            (self.project / name).symlink_to(target)
        tree = self.port("--leave-out", "big", "--copy", "w.h5", "--leave-out", "b/logs")
        self.assertEqual(sorted(os.listdir(tree)), ["a", "b", "log", "train.py", "w.h5"])
        self.assertEqual((os.listdir(tree / "b"), (tree / "w.h5").read_text()), (["sub"], "project/big/w.h5"))

    def test_a_private_project_stays_private(self):
        self.project.mkdir(0o700)
        tree = self.port("--patch", "npu.patch")
        self.assertEqual([mode_of(path) for path in (tree, self.reports)], [0o700, 0o700])
        self.assertEqual(mode_of(self.folder / "npu.patch"), 0o600)

    def test_a_closed_folder_above_the_project_counts(self):
        self.write("closed/project/train.py", TENSORFLOW).parent.parent.chmod(0o700)
        answer = json.loads(self.npuwb("port", "-i", "closed/project", "--json").stdout)
        self.assertEqual(mode_of(self.folder / answer["output"]), 0o700)

    @unittest.skipUnless(os.geteuid() == 0, "needs root, to give a file to another group")
    def test_group_rights_stay_with_their_group(self):
        os.chown(self.write("project/data.csv"), 0, NOBODY)
        (self.project / "data.csv").chmod(0o4640)
        copy = self.port() / "data.csv"
        self.assertEqual((copy.stat().st_gid, mode_of(copy)), (NOBODY, 0o640))


class RunFolders(WorkbenchCase):
    def test_a_run_here_is_for_its_owner_only(self):
        self.script()
        self.sweep()
        self.assertEqual(open_to_others(self.run_folder), [])

    def test_all_on_a_host_is_for_its_owner_only(self):
        server = self.server()
        earlier = self.write("server/.cache/npu-workbench/uploads/" + "0" * 64)
        self.script("""
            import subprocess
            cache = os.path.expanduser("~/.cache/npu-workbench")
            assert not subprocess.check_output(["find", cache, "-perm", "/077", "!", "-type", "l"])
        """)
        self.sweep(*server.flags)
        self.assertEqual(mode_of(earlier), 0o600)
        self.assertEqual(open_to_others(self.run_folder), [])

    def test_a_script_in_the_users_own_folder_keeps_the_usual_permissions(self):
        self.script("open('made', 'w')")
        self.sweep(script=f"host:{self.project}/main.py")
        self.assertEqual(mode_of(self.project / "made"), 0o644)

    def test_runs_that_start_together_get_a_folder_each(self):
        self.script()
        words = self.sweep_words()
        for process in [self.start(words[0], *words[3:]) for _ in range(3)]:
            self.finish(process)
        self.assertEqual(len(json.loads(self.npuwb("runs", "--json").stdout)["runs"]), 3)

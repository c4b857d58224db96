"""Secrets stay on this machine, and out of all that is handed on."""

import json
import shutil
import subprocess

from workbench import LIST, WorkbenchCase, holding, open_to_others

SECRET = "s3cr3t-value"
PREFIX = ["--prefix", f"env HF_TOKEN={SECRET}"]


class Uploads(WorkbenchCase):
    def test_secrets_ignored_hidden_files_and_outside_links_stay_here(self):
        server = self.server()
        self.script(LIST)
        private = [".env", ".ssh/id_rsa", ".aws/credentials", "conf/server.key", ".local_settings", ".tools/own.cfg"]
        for name in private:
            self.write("project/" + name, SECRET)
        self.write("project/deploy", f"-----BEGIN OPENSSH PRIVATE KEY-----\n{SECRET * 10}")
        (self.project / "notes.txt").symlink_to(self.write("elsewhere/notes.txt", SECRET))
        for name in (".tools/team.cfg", "weights.h5", "secrets.py"):
            self.write("project/" + name)
        self.write("project/.gitignore", ".local_*\nown.cfg\n*.h5\n")
        shown = self.sweep(*server.flags, statuses=(0, 1)).stdout
        self.assertEqual(holding(SECRET, server.home), [])
        self.assertEqual(self.files_seen(), [".gitignore", ".tools/team.cfg", "main.py", "secrets.py", "weights.h5"])
        for name in (".env", ".ssh", ".aws", "conf/server.key", ".local_settings", "own.cfg", "deploy", "notes.txt"):
            self.assertIn(name, shown)

    def test_the_originals_repository_also_speaks_for_the_ported_tree(self):
        self.script(LIST, name="repository/src/main.py")
        self.write("repository/src/.mine", SECRET)
        self.write("repository/.gitignore", ".mine\n")
        subprocess.run(["git", "init", "-q", self.folder / "repository"], check=True)
        shutil.copytree(self.folder / "repository/src", self.folder / "ported")
        self.sweep("--original", "repository/src", "--ported", "ported", script="main.py")
        self.assertEqual(self.files_seen("allow_fp32"), ["main.py"])

    def test_only_what_is_named_is_added_back(self):
        self.script(LIST)
        for name in (".env", ".aws/config", ".aws/credentials", "data/.env"):
            self.write("project/" + name)
        self.sweep("--copy", ".env", "--copy", ".aws/config", "--copy", "data")
        self.assertEqual(self.files_seen(), [".aws/config", ".env", "main.py"])

    def test_ignored_weights_prevent_a_pass_and_come_back_without_the_secrets_beside_them(self):
        self.script(LIST)
        self.write("project/.gitignore", ".hub\n")
        self.sparse("project/.hub/0a1b2c", 1 << 20)
        self.write("project/.hub/huggingface/token", SECRET)
        self.write("project/secret.npy")
        self.assertIn("perhaps data: .hub", self.sweep(statuses=[1]).stdout)
        self.run_folder = self.folder / "second"
        self.sweep("--copy", ".hub")
        self.assertEqual(self.files_seen(), [".gitignore", ".hub/0a1b2c", "main.py", "secret.npy"])

    def test_a_home_folder_is_no_tree(self):
        self.script(name="home/eval.py")
        self.assertIn("home folder", self.sweep(script="home/eval.py", statuses=[2]).stderr)
        builder = ["preview", "--builder", "home/eval.py:build", "--python", "/usr/bin/python3"]
        self.assertIn("home folder", self.npuwb(*builder, statuses=[2]).stderr)


class Masking(WorkbenchCase):
    def pdf_text(self, name):
        return subprocess.check_output(["pdftotext", "-raw", self.folder / name, "-"], text=True).replace("\n", "")

    def test_a_run_hands_on_no_secret_and_its_owner_can_repeat_it(self):
        self.script(f"""
            assert os.environ["HF_TOKEN"] == "{SECRET}" and sys.argv[1:] == ["--api-key", "other {SECRET}"]
            print("got", sys.argv[2])
        """)
        done = self.sweep(*PREFIX, "--json", "--pdf", "run.pdf", "--", "--api-key", f"other {SECRET}")
        self.assertIn("HF_TOKEN=***", self.pdf_text("run.pdf"))
        self.assertNotIn(SECRET, done.stdout + done.stderr + self.pdf_text("run.pdf"))
        self.assertEqual(holding(SECRET, self.run_folder), [])
        self.assertEqual(open_to_others(self.home / ".local/state/npu-workbench/private"), [])
        self.npuwb("runs", self.run_folder, "--repeat")
        self.home = self.folder / "colleague"
        self.npuwb("runs", self.run_folder)
        self.assertIn("in place of a secret", self.npuwb("runs", "run", "--repeat", "--trust", statuses=[2]).stderr)

    def test_a_secret_is_masked_as_the_script_prints_it(self):
        self.script("print(os.environ['DB_PASSWORD'], sys.argv)")
        self.sweep("--prefix", r"env DB_PASSWORD=Zq8aa\$bb", "--", "--password", r"Zq8x\yz")
        self.assertEqual(holding("Zq8", self.run_folder), [])

    def test_a_snapshot_has_none_and_still_opens(self):
        done = self.npuwb("env", *PREFIX, "--json", "--pdf", "env.pdf", statuses=(0, 1))
        self.assertNotIn(SECRET, done.stdout + self.pdf_text("env.pdf"))
        self.npuwb("env", "--snapshot", self.write("env.json", done.stdout), statuses=[done.returncode])

    def test_the_doctor_quotes_no_password(self):
        url = f"https://me:{SECRET}@example.com/simple"
        self.write("train.log", f"{'x' * 580} {url}\nLooking in {url}\nEL0004: Failed to allocate memory\n")
        for words in (["--json"], ["--pdf", "doctor.pdf"]):
            self.assertNotIn(SECRET[:5], self.npuwb("doctor", "train.log", *words, statuses=[1]).stdout)
        self.assertIn("https://me:***@example.com", self.pdf_text("doctor.pdf"))

    def test_a_project_file_is_saved_without_them(self):
        path = self.write("p.npuwb", json.dumps({"version": 1, "host": {"prefix": PREFIX[1]}}))
        for title in ("first", "second"):
            self.assertNotIn(SECRET, self.npuwb("project", path, "--title", title).stdout)
        self.assertEqual(json.loads(path.read_text())["host"], {"prefix": "env HF_TOKEN=***"})
        self.assertTrue(holding(SECRET, self.home / ".local/state"))


class ColleaguesRun(WorkbenchCase):
    def setUp(self):
        super().setUp()
        self.script()
        self.sweep()
        self.marker = self.folder / "executed"

    def edit(self, **changes):
        path = self.run_folder / "run.json"
        path.write_text(json.dumps({**json.loads(path.read_text()), **changes}))

    def test_opening_executes_nothing(self):
        self.edit(state="running", host={"prefix": f"TOKEN=`touch {self.marker}`"})
        before = (self.run_folder / "run.json").read_text()
        for words in ([], ["--cancel"], ["--repeat"], ["--force"]):
            self.assertIn(f"touch {self.marker}", self.npuwb("runs", "run", *words, statuses=[2]).stderr)
        self.assertFalse(self.marker.exists())
        self.assertEqual((self.run_folder / "run.json").read_text(), before)
        self.npuwb("runs", "run", "--trust", statuses=(0, 1))
        self.assertTrue(self.marker.exists())

    def test_an_edit_of_what_is_left_out_needs_consent(self):
        self.edit(leave_out=["other"])
        self.assertIn("--trust", self.npuwb("runs", "run", "--repeat", statuses=[2]).stderr)

    def test_repeating_shows_the_uploads_and_needs_consent(self):
        other = self.script(f"open('{self.marker}', 'w')", name="other/main.py").parent
        request = json.loads((self.run_folder / "run.json").read_text())["request"]
        self.edit(request={**request, "original": str(other)})
        self.assertIn(f'Upload: "{other}"', self.npuwb("runs", "run", "--repeat", statuses=[2]).stderr)
        self.assertFalse(self.marker.exists())
        self.npuwb("runs", "run", "--repeat", "--trust")
        self.assertTrue(self.marker.exists())

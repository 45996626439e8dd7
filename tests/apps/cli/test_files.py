"""Where input comes from and output goes, and what a fault on the way leaves behind."""
import json
import os
import pty
import resource
import signal
import stat
import subprocess

from tests.support.endtoend import LOOPGP, EndToEndTest
from tests.support.programs import PRODUCT, QUICK, SCALE

BEGIN = "loopgp begin"


class Files(EndToEndTest):
    def setUp(self):
        super().setUp()
        self.source = self.write("in.c", SCALE)

    def assert_untouched(self, *others):
        self.assertEqual(self.read("in.c"), SCALE)
        self.assertEqual(sorted(os.listdir(self.folder)), sorted(["in.c", *others]))

    def test_every_way_out_gives_the_same_bytes(self):
        expected = self.loopgp("in.c", *QUICK).stdout
        self.assertIn(BEGIN, expected)
        self.assertEqual(self.loopgp("-", *QUICK, stdin=SCALE).stdout, expected)
        self.assertEqual(self.loopgp("in.c", "-o", "/dev/stdout", *QUICK).stdout, expected)
        os.mkfifo(self.folder / "pipe")
        with subprocess.Popen(["cat", self.folder / "pipe"], stdout=subprocess.PIPE, text=True) as reader:
            self.loopgp("in.c", "-o", "pipe", *QUICK)
            self.assertEqual(reader.stdout.read(), expected)
        self.assertTrue((self.folder / "pipe").is_fifo())
        self.loopgp("in.c", "-o", "out.c", *QUICK)
        self.loopgp("in.c", "-o", "in.c", *QUICK)
        self.assertEqual([self.read("out.c"), self.read("in.c")], [expected, expected])

    def test_null_device_stays_a_device(self):
        self.loopgp("in.c", "-o", os.devnull, *QUICK)
        self.assertTrue(stat.S_ISCHR(os.stat(os.devnull).st_mode))

    def test_files_without_loops_come_back(self):
        for text in ("", "\ufeffint x;\r\n/* \udce9 */", "int f(void) { return 1; }\r"):
            self.assertEqual(self.loopgp("-", stdin=text).stdout, text)

    def test_assumed_name_finds_headers_and_names_messages(self):
        self.write("src/near.h", "typedef double real;\n")
        text = '#include "near.h"\n' + SCALE.replace("double", "real")
        done = self.loopgp("-", "--assume-filename", "src/unsaved.c", *QUICK, stdin=text)
        self.assertIn("src/unsaved.c:3:3: note: in 'scale'", done.stderr)

    def test_compilation_database(self):
        self.write("project/include/real.h", "typedef REAL real;\n")
        self.write("project/a.c", "#include <real.h>\n" + SCALE.replace("double", "real"))
        entry = {"directory": str(self.folder / "project"), "file": "a.c",
                 "command": "gcc -Iinclude -DREAL=float -c a.c -o a.o"}
        self.write("build/compile_commands.json", json.dumps([entry]))
        self.assertIn(BEGIN, self.loopgp("project/a.c", "-p", "build", *QUICK).stdout)
        self.assertIn("compile_commands.json", self.loopgp("project/a.c", "-p", "project", status=1).stderr)

    def test_in_place_keeps_mode_and_links(self):
        self.source.chmod(0o640)
        (self.folder / "links").mkdir()
        (self.folder / "links/link.c").symlink_to("../in.c")
        plain = self.write("plain.c", "int x;\n")
        inode = plain.stat().st_ino
        self.loopgp("-i", "links/link.c", "plain.c", *QUICK)
        self.assertIn(BEGIN, self.read("in.c"))
        self.assertTrue((self.folder / "links/link.c").is_symlink())
        self.assertEqual(stat.S_IMODE(self.source.stat().st_mode), 0o640)
        self.assertEqual(plain.stat().st_ino, inode)

    def test_new_file_follows_the_umask_and_a_dangling_link(self):
        (self.folder / "link.c").symlink_to("out.c")
        self.loopgp("in.c", "-o", "link.c", *QUICK, umask=0o027)
        self.assertEqual(stat.S_IMODE((self.folder / "out.c").stat().st_mode), 0o640)

    def test_one_bad_file_stops_all_writing(self):
        self.write("bad.c", "int x = ;")
        self.assertIn("nothing was written", self.loopgp("-i", "in.c", "bad.c", *QUICK, status=1).stderr)
        self.assert_untouched("bad.c")

    def test_read_only_target(self):
        self.write("locked.c", SCALE).chmod(0o444)
        for arguments in (["in.c", "-o", "locked.c"], ["-i", "in.c", "locked.c"]):
            done = self.loopgp(*arguments, *QUICK, status=1)
            self.assertEqual(done.stderr,
                             "locked.c: error: cannot write the file: Permission denied [cannot-write]\n")
            self.assertEqual(self.read("locked.c"), SCALE)
            self.assert_untouched("locked.c")

    def test_missing_folder(self):
        done = self.loopgp("-i", "in.c", "--report", "absent/report.json", *QUICK, status=1)
        self.assertIn("create its folder", done.stderr)
        self.assert_untouched()

    def test_full_disk(self):
        self.assertIn("No space left", self.loopgp("in.c", "-o", "/dev/full", *QUICK, status=1).stderr)

        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (len(SCALE), len(SCALE)))
        done = self.loopgp("-i", "in.c", *QUICK, status=1, preexec_fn=limit_file_size)
        self.assertIn("in.c: error: cannot write the file: File too large", done.stderr)
        self.assert_untouched()

    def test_closed_pipe(self):
        for arguments in (["in.c"], ["analyze", "in.c"], ["--help"]):
            reading, writing = os.pipe()
            os.close(reading)
            done = self.loopgp(*arguments, *QUICK, status=1, stdout=writing)
            os.close(writing)
            self.assertIn("cannot write to standard output: Broken pipe", done.stderr)

    def test_progress_on_a_terminal_and_interruption(self):
        self.write("long.c", PRODUCT)
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        words = [LOOPGP, "-i", "long.c", "--function=product", "--search=random", "--evaluations=3e6"]
        with subprocess.Popen(words, cwd=self.folder, stderr=theirs, start_new_session=True,
                              preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
                              env={**os.environ, "TERM": "xterm", "TMPDIR": str(self.folder)}) as child:
            os.close(theirs)
            try:
                shown = b""
                while b"product, line" not in shown:
                    shown += os.read(ours, 100)
            finally:
                child.send_signal(signal.SIGINT)
        self.assertEqual(child.returncode, -signal.SIGINT)
        self.assertRaises(ProcessLookupError, os.killpg, child.pid, 0)
        self.assertEqual(self.read("long.c"), PRODUCT)
        self.assert_untouched("long.c")

    def test_diff_patches_to_the_same_result(self):
        gap = "".join(f"int spacer{k};\n" for k in range(9))
        texts = {"near.c": SCALE + SCALE.replace("scale", "again"),
                 "far apart.c": gap + SCALE + gap.replace("spacer", "more") + SCALE.replace("scale", "again"),
                 "crlf.c": SCALE.replace("\n", "\r\n"),
                 "cr.c": SCALE.replace("\n", "\r"),
                 'one "line".c': (SCALE + SCALE.replace("scale", "again")).replace("\n", " "),
                 "plain.c": "int x;\n"}
        for name, text in texts.items():
            self.write(name, text)
        expected = {name: self.loopgp(name, *QUICK).stdout for name in texts}
        diff = self.loopgp("--diff", *texts, *QUICK).stdout
        self.assertEqual({name: self.read(name) for name in texts}, texts)
        self.assertNotIn("plain.c", diff)
        patched = self.command("patch", "-p0", "--binary", "--fuzz=0", "--batch", stdin=diff)
        self.assertNotIn("offset", patched.stdout)
        self.assertEqual({name: self.read(name) for name in texts}, expected)

    def test_restore(self):
        original = SCALE + SCALE.replace("scale", "again")
        optimized = self.loopgp("-", *QUICK, stdin=original).stdout
        self.assertEqual(optimized.count(BEGIN + ": L1"), 2)
        self.assertEqual(self.loopgp("-", "--restore", stdin=optimized).stdout, original)
        self.assertIn("nothing to restore", self.loopgp("in.c", "--restore").stderr)
        last = optimized[:optimized.rindex(BEGIN)].count("\n") + 2
        for selection in (["--lines", str(last)], ["--function", "again"]):
            partly = self.loopgp("-", "--restore", *selection, stdin=optimized).stdout
            self.assertEqual(partly, self.loopgp("-", "--function", "scale", *QUICK, stdin=original).stdout)

"""Real editors, headless, with the set-ups in editors/. Each adds a line first, which it does not save."""
import json

from tests.apps.lsp.sample import NEST_MIDDLE, POINTER_NEST, SOURCE, THREE_STEPS, SampleTest, with_crlf
from tests.editors.session import Session
from tests.support.endtoend import LOOPGP, ROOT, TARGET

NAME = "a b'é/in.c"
UNSAVED = "/* not saved */\n"
# It parses only with the database's flags.
TEXT = SOURCE.replace("#define SIDE 200\n", '#include "side.h"\n')


class Editor:
    def setUp(self):
        super().setUp()
        self.write("side.h", "#define SIDE 200\n")
        entry = {"directory": str(self.folder), "file": NAME, "arguments": ["cc", "-I.", "-c", NAME]}
        self.write("build/compile_commands.json", json.dumps([entry]))
        self.environment = {"HOME": str(self.folder), "LC_ALL": "C.UTF-8",
                            **{f"XDG_{kind}_HOME": str(self.folder) for kind in ("CACHE", "DATA", "STATE")}}

    def check_round_trip(self, convert):
        self.write(NAME, convert(TEXT))
        self.optimize_at(NEST_MIDDLE)
        self.assert_only_the_nest_changed(convert(UNSAVED + TEXT), self.read(NAME))
        self.restore_at("loopgp begin: L")
        self.assertEqual(self.read(NAME), convert(2 * UNSAVED + TEXT))

    def test_optimize_and_restore(self):
        self.check_round_trip(str)

    def test_with_crlf(self):
        self.check_round_trip(with_crlf)


class Neovim(Editor, Session, SampleTest):
    def drive(self, script, **settings):
        self.command("nvim", "--headless", "--clean", "-n", "--cmd", f"set runtimepath+={ROOT}/editors/nvim",
                     "-S", ROOT / "tests/editors" / script, env={**self.environment, **settings})

    def test_a_session(self):
        self.write("fade.c", POINTER_NEST)
        self.drive("session.lua", SERVER=json.dumps([LOOPGP, "lsp", *self.OPTIONS]),
                   STEPS=json.dumps(THREE_STEPS))
        self.check_session()

    def take(self, action, words):
        self.drive("drive.lua", SERVER=json.dumps([LOOPGP, "lsp", *TARGET]), FILE=NAME, ACTION=action,
                   WORDS=words)

    def optimize_at(self, words):
        self.take("Optimize this loop nest", words)

    def restore_at(self, words):
        self.take("Restore", words)

    def test_a_lone_carriage_return_is_refused(self):
        self.write(NAME, "/* a\rb */\n" + TEXT)
        done = self.command("nvim", "--headless", "--clean", "-n", "--cmd",
                            f"set runtimepath+={ROOT}/editors/nvim", NAME,
                            "-c", f"lua require('loopgp').setup({{ cmd = {{ '{LOOPGP}', 'lsp' }} }})",
                            "-c", "quit", env=self.environment)
        self.assertIn("line 1 has a carriage return", done.stderr)


class Vim(Editor, SampleTest):
    def run_at(self, words, *commands):
        self.write("script.vim", "\n".join([
            f"let g:loopgp_command = {json.dumps([LOOPGP, *TARGET, '--', '-std=c11'])}",
            f"source {ROOT}/editors/vim/plugin/loopgp.vim",
            f"call append(0, '{UNSAVED.strip()}')", f"call search('\\V{words}')", *commands,
            "call writefile(split(execute('messages'), '\\n'), 'messages')", "wq"]))
        self.command("vim", "--clean", "-n", "-es", "-S", "script.vim", NAME, env=self.environment)
        return self.read("messages")

    def optimize_at(self, words):
        self.assertIn("rewrote 1 of 1 loop nest", self.run_at(words, ".,+1LoopGP"))

    def restore_at(self, words):
        self.run_at(words, "LoopGP --restore")

    def test_lone_carriage_returns_do_not_shift_the_lines(self):
        comment = "/*" + " more\r" * 12 + " */\n"
        self.write(NAME, comment + TEXT)
        self.run_at(NEST_MIDDLE, "LoopGP")
        self.assertIn("loopgp begin: ", self.read(NAME).split("for (int i = 0")[0])
        self.assertIn(comment, self.read(NAME))
        self.assertEqual(self.read(NAME).count("\r"), 12)

    def test_an_error_leaves_the_buffer_alone(self):
        self.write(NAME, TEXT + "?\n")
        self.assertRegex(self.run_at(NEST_MIDDLE, "LoopGP"), r"in\.c:\d+:1: error")
        self.assertEqual(self.read(NAME), UNSAVED + TEXT + "?\n")

    def test_a_command_that_the_shell_refuses(self):
        self.write(NAME, TEXT)
        self.assertIn("quote its arguments", self.run_at(NEST_MIDDLE, "LoopGP --apply Tile(8,8)"))
        self.assertEqual(self.read(NAME), UNSAVED + TEXT)

    def test_options_and_a_file_outside_the_database(self):
        self.write("build/compile_commands.json", "[]")
        self.write(NAME, TEXT)
        self.run_at(NEST_MIDDLE, "LoopGP --apply 'L3 Tile(8,8)' -- -I.")
        self.assertIn("loopgp begin: L3 Tile(8,8)", self.read(NAME))


class Emacs(Editor, SampleTest):
    def run_at(self, words, form, status=0):
        command = " ".join(json.dumps(word) for word in [LOOPGP, "lsp", *TARGET])
        program = f"""(progn (setq loopgp-command '({command})) (transient-mark-mode)
                             (insert {json.dumps(UNSAVED)}) (search-forward "{words}")
                             {form} (save-buffer))"""
        return self.command("emacs", "-Q", "--batch", "-L", ROOT / "editors/emacs", "-l", "loopgp", NAME,
                            "--eval", program, env=self.environment, status=status).stderr

    def optimize_at(self, words):
        messages = self.run_at(words, "(push-mark nil t t) (end-of-line 2) (loopgp-optimize)")
        self.assertIn("predicted", messages)

    def restore_at(self, words):
        self.run_at(words, "(narrow-to-region (point) (point-max)) (loopgp-restore)")

    def test_a_chosen_step(self):
        self.write(NAME, TEXT)
        self.run_at("for (int col", """(let ((completing-read-function
                    (lambda (_ titles &rest _) (car (all-completions "Interchange" titles)))))
                    (loopgp-actions))""")
        self.assertLess(self.read(NAME).index("for (int row"), self.read(NAME).index("for (int col"))

    def test_reasons(self):
        self.write(NAME, TEXT.replace("Größe", "Gr\udcf6\udcdfe"))
        self.assertRegex(self.run_at("for (int shown", "(loopgp-explain)"), "L1 kept: .*printf")
        self.assertRegex(self.run_at(NEST_MIDDLE, "(loopgp-explain)"), "L4 (parallel|restructured): ")
        self.assertRegex(self.run_at("for (int shown", "(loopgp-optimize)", status=255), "loopgp: .*printf")

    def test_a_lone_carriage_return_is_refused(self):
        self.write(NAME, "/* a\rb */\n" + TEXT)
        self.assertIn("line 2 has a carriage", self.run_at(NEST_MIDDLE, "(loopgp-optimize)", status=255))

    def test_it_compiles_without_warnings(self):
        self.write("loopgp.el", (ROOT / "editors/emacs/loopgp.el").read_text())
        self.command("emacs", "-Q", "--batch", "--eval", "(setq byte-compile-error-on-warn t)",
                     "-f", "batch-byte-compile", "loopgp.el", env=self.environment)

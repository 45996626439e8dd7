"""The manual, the man page and the completions agree with the program."""
import os
import re
import shutil

from tests.support.endtoend import LOOPGP, ROOT, EndToEndTest

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


class Manual(EndToEndTest):
    def options(self):
        return set(re.findall(r"loopgp -l (\S+)", self.loopgp("completions", "fish").stdout))

    def test_every_reason_has_an_entry(self):
        names = re.findall(r'^REASON\(\w+, "([^"]+)"', (ROOT / "ast/reasons.def").read_text(), re.M)
        entries = re.findall(r"^\| `([a-z-]+)` \|", (ROOT / "docs/reasons.md").read_text(), re.M)
        self.assertIn("dependence", names)
        self.assertEqual(sorted(names), sorted(entries))

    def test_every_option_is_in_the_manual(self):
        shown = set(re.findall(r"--([a-z][a-z-]*)", "".join(page.read_text() for page in PAGES)))
        self.assertIn("min-work", self.options())
        self.assertEqual(self.options() - shown, set())

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for target in re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page}: {target}")
        for page in PAGES[1:]:
            self.assertIn(f"docs/{page.name}", PAGES[0].read_text(), "the README lists every page")

    def test_commands_run(self):
        """Every block marked `sh` that works on the examples."""
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        path = os.path.dirname(LOOPGP) + os.pathsep + os.environ["PATH"]
        blocks = [block for page in PAGES for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.S)
                  if "examples/" in block]
        self.assertTrue(blocks)
        for block in blocks:
            with self.subTest(block):
                done = self.command("bash", "-e", "-o", "pipefail", "-c", block, env={"PATH": path})
                self.assertNotIn("did nothing", done.stderr)

    def test_man_page(self):
        page = self.loopgp("manual").stdout
        done = self.command("groff", "-man", "-ww", "-Tascii", "-P-cbou", stdin=page)
        self.assertEqual(done.stderr, "")
        for option in self.options():
            self.assertIn(f"--{option}", done.stdout)

    def test_bash_completes(self):
        self.write("script", self.loopgp("completions", "bash").stdout)
        self.write("another.c", "")
        for line, expected in [("--reas", "--reassociate"), ("--model ste", "steps"),
                               ("an", "another.c analyze")]:
            ask = f". ./script; COMP_WORDS=(loopgp {line}); COMP_CWORD={len(line.split())}; _loopgp"
            done = self.command("bash", "-c", ask + "; echo ${COMPREPLY[*]}")
            self.assertEqual(done.stdout.strip(), expected)

    def test_fish_completes(self):
        self.write("script", self.loopgp("completions", "fish").stdout)
        ask = "function loopgp; end; source script; complete -C 'loopgp --model ste'"
        done = self.command("fish", "--no-config", "-c", ask, env={"HOME": str(self.folder)})
        self.assertEqual(done.stdout.split()[0], "steps")

    def test_zsh_reads_its_script(self):
        self.write("script", self.loopgp("completions", "zsh").stdout)
        done = self.command("zsh", "-fc", '_arguments() { print -rl -- "$@" }; . ./script')
        self.assertRegex(done.stdout, r"(?m)^\*--alias=\[[^]]*\]:alias:\(checked none\)$")

"""The manual, the man page and the completions agree with the program."""
import os
import re
import shutil

from tests.support.endtoend import LOOPGP, ROOT, EndToEndTest

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
WALKTHROUGH = ROOT / "docs/walkthrough.md"


def blocks_of(page, kind):
    """The text of each fenced block of that language."""
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.S | re.M)
    return [text for language, text in blocks if language == kind]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def without_figures(text):
    """Leaves out fingerprints, and the numbers that change whenever the model is tuned."""
    return re.sub(r"v2:\S+|\d+", "", text).split()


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

    def test_every_step_has_a_row_and_an_example(self):
        listed = self.loopgp("--help").stdout.split("Steps of a program:")[1].split("\n\n")[0]
        steps = set(re.findall(r"^  ([A-Z][a-z]{2,})", listed, re.M)) - {"Down", "Pre", "Post"}
        page = ROOT / "docs/steps.md"
        self.assertIn("Jam", steps)
        self.assertEqual(set(re.findall(r"^\| `(\w+)`", page.read_text(), re.M)), steps)
        self.assertEqual(steps - set(re.findall(r"\w+", "".join(blocks_of(page, "c")))), set())

    def test_links_lead_somewhere(self):
        for page in [*PAGES, ROOT / "CHANGELOG.md"]:
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page}: {path}")
                if anchor:
                    self.assertIn(anchor, anchors_of(target), page)
        for page in PAGES[1:]:
            self.assertIn(f"({page.relative_to(ROOT)})", PAGES[0].read_text(), "the README lists every page")

    def shell(self, script):
        if not (self.folder / "examples").exists():
            shutil.copytree(ROOT / "examples", self.folder / "examples")
        path = os.path.dirname(LOOPGP) + os.pathsep + os.environ["PATH"]
        return self.command("bash", "-e", "-o", "pipefail", "-c", script, env={"PATH": path})

    def test_commands_run(self):
        """Every block marked `sh` that works on the examples."""
        blocks = [block for page in PAGES if page != WALKTHROUGH for block in blocks_of(page, "sh")
                  if "examples/" in block]
        self.assertTrue(blocks)
        for block in blocks:
            with self.subTest(block):
                self.assertNotIn("did nothing", self.shell(block).stderr)

    def test_the_walkthrough_runs_and_shows_real_output(self):
        analyze, rewrite, compare, check, restore = blocks_of(WALKTHROUGH, "sh")
        verdicts, stale = blocks_of(WALKTHROUGH, "")
        printed = self.shell(analyze).stdout
        for part in verdicts.split("...\n"):
            self.assertIn(part, printed)
        self.shell(rewrite + compare + check)
        text = self.read("statistics.c")
        self.write("statistics.c", "[column] = 1".join(text.rsplit("[column] = 0", 1)))
        self.assertEqual(without_figures(self.shell("! " + check).stderr), without_figures(stale))
        self.write("statistics.c", text)
        self.shell(restore)
        shown, guard = blocks_of(WALKTHROUGH, "c")
        replayed = self.loopgp("statistics.c", "--target", "avx2", "--function", "column_totals",
                               "--min-work", "auto", "--apply", re.search(r"begin: (.*)", shown)[1]).stdout
        function = re.search(r"^void column_totals.*?^}", replayed, re.S | re.M)[0]
        self.assertEqual(without_figures(function), without_figures(shown))
        self.assertIn(" ".join(without_figures(guard)), " ".join(without_figures(replayed)))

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

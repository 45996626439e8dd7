"""The HTML report, as Chromium shows it, and the SARIF report, whose fixes must give the output."""
import base64
import html
import json
import re
from urllib.parse import unquote

from tests.support.endtoend import PRELUDE, ROOT, TARGET, EndToEndTest

SOURCE = """#include "show.h"
/* café 😀 */ void transpose(int n, double *a, const double *b) {
  /* 😀 */ for (int i = 0; i < n; i++) /* </pre><script>document.title = 'é'</script><img src=x> &lt; */
    for (int j = 0; j < n; j++) a[j * n + i] = b[i * n + j] / 3;
}
void running(int n, double *x) {
  for (int i = 1; i < n; i++) x[i] += x[i - 1];
}
void halve(int n, double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[j * n + i] += b[j * n + i] / 2;
}
static double a[90000], b[90000];
int main(void) {
  fill(b);
  transpose(300, a, b);
  running(90000, a);
  halve(300, a, b);
  show(a);
  return 0;
}
"""
NAME = "a <b> é.c"

# Loads the report in a frame of each width, and writes down what the browser made of it.
INSPECTOR = """<!DOCTYPE html><meta charset="utf-8"><body><script>
const inspect = frame => {
  const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  const texts = selector => all(selector).map(element => element.textContent);
  const [before, after] = all("#f1 .source figure").map(element => element.getBoundingClientRect());
  return {
    title: page.title,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    side_by_side: before.top == after.top && before.right <= after.left,
    active: all("script, img, link, iframe, [src], [href]:not([href^='#'])").length,
    links: all("a").map(link => page.querySelector(link.hash + " h2 code").textContent),
    sources: texts("#f1 .source pre"),
    trees: all("#f3 .tree").map(tree => [...tree.querySelectorAll("b")].map(label => label.textContent)),
    steps: texts("#f3 .steps b"),
    costs: all("#f3 .steps .amount").map(cell => Number(cell.title)),
    curve: all("#f3 polyline.best").map(line => [...line.points].map(point => point.y))[0],
    reasons: texts("#f2 .why"),
    marked: texts("#f2 mark"),
  };
};
onload = () =>
  document.body.textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(inspect));
</script><iframe src="out.html" width="1200"></iframe><iframe src="out.html" width="360"></iframe>
"""


class ReportTest(EndToEndTest):
    def setUp(self):
        super().setUp()
        self.write("show.h", PRELUDE)

    def report(self, extension, source=SOURCE, *options):
        run = self.optimize(source, "--report", f"out.{extension}", "--evaluations", "100", *options,
                            name=NAME)
        return run, (self.folder / f"out.{extension}").read_text(encoding="utf-8")


class Html(ReportTest):
    def test_in_chromium(self):
        run, _ = self.report("html")
        self.write("inspector.html", INSPECTOR)
        # Chromium's sandbox cannot start as root or in most containers; the only pages are these two.
        done = self.command("chromium", "--headless", "--no-sandbox", "--disable-gpu",
                            "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
                            "--user-data-dir=profile", "--allow-file-access-from-files", "--dump-dom",
                            (self.folder / "inspector.html").as_uri(), env={"HOME": str(self.folder)})
        wide, narrow = json.loads(html.unescape(re.search(r"<body>(.*)</body>", done.stdout, re.S)[1]))
        self.assertEqual([(page["overflow"], page["side_by_side"]) for page in (wide, narrow)],
                         [(0, True), (0, False)])
        self.assertEqual((wide["title"], wide["active"]), (f"{NAME}: loopgp report", 0))
        self.assertEqual(wide["links"], ["transpose", "running", "halve"])

        before, after = (text.rstrip("\n") for text in wide["sources"])
        self.assertIn("<script>document.title = 'é'</script><img src=x> &lt;", before)
        self.assertIn(before, SOURCE)
        self.assertIn("loopgp begin", after)
        self.assertIn(after, run.text)

        [region] = run.function("halve")["regions"]
        self.assertEqual(wide["trees"][0], ["i", "j"])
        self.assertNotEqual(wide["trees"][1], wide["trees"][0])
        self.assertEqual(wide["steps"], [step for step in region["program"].split()
                                         if not re.fullmatch(r"L\d+|Up|Down|Pre|Post", step)])
        self.assertEqual(len(wide["costs"]), len(wide["steps"]) + 2)
        for index, field in [(0, "cost_serial"), (1, "cost_before"), (-1, "cost_after")]:
            self.assertAlmostEqual(wide["costs"][index] / region[field], 1)
        self.assertEqual(len(wide["curve"]), len(region["history"]) + 1)
        self.assertGreater(wide["curve"][-1], wide["curve"][0])
        self.assertIn(run.function("running")["loops"][0]["reason"].replace("`", ""), wide["reasons"][0])
        self.assertTrue(wide["marked"])

    def test_other_runs(self):
        self.assertIn("no loops", self.report("html", "int x;\n")[1])
        latin = SOURCE.replace("😀", "").encode("latin-1")
        page = self.report("html", latin, "--model", "steps", "--apply", "")[1]
        self.assertIn("'\ufffd'", page)
        self.assertIn("There was no search", page)
        self.assertNotRegex(page, r"\b(nan|inf|null)\b")

    def test_repeatable(self):
        self.assertEqual(self.report("html", SOURCE, "-j1")[1], self.report("html", SOURCE, "-j2")[1])


def byte_range(source, region):
    if "byteOffset" in region:
        return region["byteOffset"], region["byteOffset"] + region["byteLength"]
    mark = 3 if source.startswith("\ufeff".encode()) else 0
    lines = source[mark:].splitlines(keepends=True) + [b""]

    def offset(line, column):
        start = lines[line - 1].decode().encode("utf-16-le")[:2 * (column - 1)].decode("utf-16-le")
        return mark + sum(map(len, lines[:line - 1])) + len(start.encode())
    return offset(region["startLine"], region["startColumn"]), offset(region["endLine"], region["endColumn"])


def fixed(source, results):
    """Applies the results' fixes; a replacement that several share counts once."""
    edits = set()
    for fix in (fix for result in results for fix in result.get("fixes", [])):
        for replacement in fix["artifactChanges"][0]["replacements"]:
            content = replacement["insertedContent"]
            text = content["text"].encode() if "text" in content else base64.b64decode(content["binary"])
            edits.add((*byte_range(source, replacement["deletedRegion"]), text))
    for begin, end, text in sorted(edits, reverse=True):
        source = source[:begin] + text + source[end:]
    return source


# For each kind of object, the members that SARIF 2.1.0 or GitHub's code scanning requires, and with "?" the
# others that we may write. A kind in brackets is a list that may be empty; in a tuple, one that may not.
SARIF_OBJECTS = {
    "log": {"$schema": str, "version": str, "runs": ("run",)},
    "run": {"tool": "tool", "results": ["result"], "?columnKind": str, "?defaultEncoding": str,
            "?newlineSequences": (str,)},
    "tool": {"driver": "component"},
    "component": {"name": str, "rules": ["rule"], "?semanticVersion": str},
    "rule": {"id": str, "shortDescription": "message", "fullDescription": "message", "help": "message"},
    "message": {"text": str},
    "result": {"message": "message", "locations": ("location",), "partialFingerprints": "fingerprints",
               "?ruleId": str, "?ruleIndex": int, "?level": str, "?fixes": ["fix"],
               "?relatedLocations": ["location"], "?rank": float},
    "fingerprints": {"functionAndLoop/v1": str},
    "location": {"physicalLocation": "physical", "?logicalLocations": ["logical"], "?id": int,
                 "?message": "message"},
    "physical": {"artifactLocation": "artifact", "region": "lines"},
    "logical": {"?name": str, "?kind": str},
    "artifact": {"uri": str},
    "lines": {"startLine": int, "startColumn": int, "endLine": int, "endColumn": int},
    "fix": {"artifactChanges": ("change",), "?description": "message"},
    "change": {"artifactLocation": "artifact", "replacements": ("replacement",)},
    "replacement": {"deletedRegion": "region", "?insertedContent": "content"},
    "region": {f"?{name}": int for name in
               ["startLine", "startColumn", "endLine", "endColumn", "byteOffset", "byteLength"]},
    "content": {"?text": str, "?binary": str},
}


class Sarif(ReportTest):
    def results(self, source=SOURCE):
        return json.loads(self.report("sarif", source)[1])["runs"][0]["results"]

    def test_fixes_give_the_output(self):
        first_line = "\ufeff" + " ".join(SOURCE.splitlines()[1:5])
        for source in [SOURCE.encode(), SOURCE.replace("\n", "\r\n").encode(), first_line.encode(),
                       SOURCE.replace("😀", "").encode("latin-1")]:
            with self.subTest(source[:24]):
                result = fixed(source, self.results(source))
                self.assertIn(b"loopgp begin helpers", result)
                self.assertEqual(result, (self.folder / "out.c").read_bytes())

    def test_fixes_give_the_smaller_output(self):
        firmware = ROOT / "examples" / "embedded"
        source = (firmware / "fir_block.c").read_text()
        without_loops = ("void use(int *, int *, int *);\nint f(void) {\n  int a[90];\n  int b[100];\n"
                         "  int c[110];\n  use(a, b, c);\n  use(c + 1, c + 2, c + 3);\n"
                         "  return c[0] * c[1] + c[2] * c[3] + c[4] * c[5] + c[6] * c[7];\n}\n")
        for text, rules in [(source, {"rewritten", "reordered"}), (without_loops, {"reordered"})]:
            run = self.optimize(text, "--model", "size", "--evaluations", "12", "--ops", "Fusion",
                                "--report", "out.sarif", "--", "-I", firmware)
            results = json.loads(self.read("out.sarif"))["runs"][0]["results"]
            self.assertEqual({result["ruleId"] for result in results if "fixes" in result}, rules)
            self.assertNotIn('"replacements": []', self.read("out.sarif"))
            self.assertEqual(fixed(text.encode(), results).decode(), run.text)

    def test_a_fix_can_be_taken_alone(self):
        text = fixed(SOURCE.encode(), self.results()[-1:]).decode()
        self.assertEqual(text.count("loopgp original"), 1)
        self.assert_same_results(SOURCE, text, "-Werror=implicit-function-declaration", threads=(2,))

    def test_results_and_rules(self):
        log = json.loads(self.report("sarif")[1])
        [run] = log["runs"]
        self.assertEqual((log["version"], run["columnKind"]), ("2.1.0", "utf16CodeUnits"))
        rules = [rule["id"] for rule in run["tool"]["driver"]["rules"]]
        self.assertEqual(rules, ["rewritten", "dependence"])
        self.assertEqual([result["ruleIndex"] for result in run["results"]], [0, 1, 0])
        for result in run["results"]:
            self.assertEqual(result["ruleId"], rules[result["ruleIndex"]])
            place = result["locations"][0]["physicalLocation"]
            self.assertRegex(place["artifactLocation"]["uri"], r"^[\w%.]+$")
            self.assertEqual(unquote(place["artifactLocation"]["uri"]), NAME)
            begin, end = byte_range(SOURCE.encode(), place["region"])
            self.assertRegex(SOURCE.encode()[begin:end], rb"(?s)^for .*;$")

    def test_several_files_and_none_with_loops(self):
        self.assertEqual(self.results("int x;\n"), [])
        paths = [self.write(name, SOURCE) for name in ["one.c", "two.c"]]
        self.loopgp("--diff", *paths, *TARGET, "--evaluations", "20", "--report", "both.sarif")
        self.assertEqual(set(re.findall(r'"uri": "(.*)"', self.read("both.sarif"))),
                         {path.as_uri() for path in paths})

    def assert_valid(self, value, kind, name="log"):
        if isinstance(kind, (list, tuple)):
            self.assertIsInstance(value, list, name)
            self.assertTrue(value or isinstance(kind, list), name)
            self.assertEqual(len({json.dumps(item) for item in value}), len(value), name)
            for item in value:
                self.assert_valid(item, kind[0], name)
        elif kind is str:
            self.assertTrue(isinstance(value, str) and value, name)
        elif kind is float:
            self.assertTrue(0 <= value <= 100, name)
        elif kind is int:
            self.assertIsInstance(value, int, name)
            self.assertGreaterEqual(value, 1 if name.endswith(("Line", "Column")) else 0, name)
        else:
            members = {key.lstrip("?"): inner for key, inner in SARIF_OBJECTS[kind].items()}
            self.assertLessEqual({key for key in SARIF_OBJECTS[kind] if key in members}, set(value), name)
            self.assertLessEqual(set(value), set(members), name)
            for key in value:
                self.assert_valid(value[key], members[key], f"{name}.{key}")

    def test_every_object_has_the_members_that_its_readers_require(self):
        volatile = "void poll(volatile int *p) { for (int i = 0; i < 9; i++) p[i] = 0; }\n"
        for source in [SOURCE + volatile, SOURCE.replace("😀", "").encode("latin-1"), "int x;\n"]:
            self.assert_valid(json.loads(self.report("sarif", source)[1]), "log")


class Diff(EndToEndTest):
    def test_it_applies_however_the_file_is_named(self):
        source = "void f(int n, double *a) {\n  for (int i = 0; i < n; i++) a[i] /= 3;\n}\n"
        path = self.write("src/in.c", source)
        (self.folder / "link.c").symlink_to(path)
        self.command("git", "init", "-q")
        for name in [path, "./src/in.c", "src/../src//in.c", "link.c"]:
            self.write("src/in.c", source)
            diff = self.loopgp("--diff", name, *TARGET, "--model", "steps", "--apply", "").stdout
            for tool in [("patch", "-p0", "--batch"), ("git", "apply", "-p0")]:
                with self.subTest(name=name, tool=tool):
                    self.write("src/in.c", source)
                    self.command(*tool, stdin=diff)
                    self.assertIn("loopgp begin", self.read("src/in.c"))

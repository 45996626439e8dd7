"""`loopgp analyze -p` without files."""
import json
import re

from tests.support.endtoend import TARGET, EndToEndTest

FILES = {
    "src/main.c": """#include <stdio.h>
void once(float *), often(float *), product(float (*)[SIDE], float (*)[SIDE], float (*)[SIDE]);
float a[SIDE][SIDE], b[SIDE][SIDE], c[SIDE][SIDE];
int main(void) {
  once(a[0]);
  for (int step = 0; step < 500; step++) often(a[0]);
  product(a, b, c);
  for (int i = 0; i < 3; i++) printf("%g", a[0][i]);
}
""",
    "src/chains.c": """void once(float *a) {
  for (int i = 1; i < 30000; i++) a[i] /= a[i - 1];
}
void often(float *a) {
  for (int i = 1; i < 10000; i++) a[i] /= a[i - 1];
}
""",
    "lib/product.c": """void product(float (*a)[SIDE], float (*b)[SIDE], float (*c)[SIDE]) {
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      for (int k = 0; k < SIDE; k++) c[i][j] += a[i][k] * b[k][j];
}
""",
}


class Project(EndToEndTest):
    def analyze(self, files, *options, status=0):
        for name, text in files.items():
            self.write(name, text)
        entries = [{"directory": str(self.folder / "build"), "file": f"../{name}",
                    "arguments": ["gcc", "-O3", "-DSIDE=600", "-c", f"../{name}"]}
                   for name in 2 * list(files)]
        self.write("build/compile_commands.json", json.dumps(entries))
        return self.loopgp("analyze", "-p", "build", *TARGET, "--evaluations", "40", *options, status=status)

    def rows(self, text):
        return re.findall(r"^ +([\d.]+)%  (\S+): '(\w+)'", text, re.M)

    def test_nests_are_ranked_across_files(self):
        text = self.analyze({**FILES, "src/other.cpp": "template"}).stdout
        self.assertRegex(text, r"^3 files, 5 loop nests; together predicted to run \d+\.\d times as fast")
        rewritten, _, kept = text.partition("\nKept: 4 nests")
        self.assertEqual([row[1:] for row in self.rows(rewritten)], [("lib/product.c:2", "product")])
        self.assertRegex(rewritten, r"predicted \d+\.\d times as fast\n.*threads over")
        self.assertEqual([row[2] for row in self.rows(kept)], ["often", "once", "main", "main"],
                         "the shorter loop is called 500 times from another file")
        self.assertRegex(kept, r"'often' L1\n +`a\[i - 1\]` reads what .* \[dependence\]")
        self.assertAlmostEqual(sum(float(row[0]) for row in self.rows(text)), 100, delta=0.3)

    def test_at_unknown_sizes_more_dimensions_are_not_more_work(self):
        text = self.analyze({"pass.c": """void scale(int n, float *a) {
  for (int w = 0; w < n; w++) for (int x = 0; x < n; x++) for (int y = 0; y < n; y++)
    for (int z = 0; z < n; z++) { int at = ((w * n + x) * n + y) * n + z; a[at] /= 3; }
}
void product(int n, float *a, float *b, float *c) {
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)
    for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}
""", "empty.c": "int nothing;"}).stdout
        self.assertEqual(self.rows(text)[0][2], "product")
        self.assertGreater(float(self.rows(text)[0][0]), 90)

    def test_loops_from_an_included_file_are_ranked_too(self):
        head, _, body = FILES["lib/product.c"].partition("\n")
        self.write("lib/body.h", body.rstrip("}\n") + "\n")
        text = self.analyze({**FILES, "lib/product.c": head + '\n#include "body.h"\n}\n'}).stdout
        self.assertEqual(self.rows(text)[0][1:], ("lib/product.c:2", "product"))
        self.assertGreater(float(self.rows(text)[0][0]), 50)

    def test_a_profile_overrules_the_estimates(self):
        self.write("chains.c", FILES["src/chains.c"])
        self.write("main.c", "void once(float *), often(float *);\nfloat a[30000];\n"
                             "int main(void) { once(a); often(a); }")
        self.command(self.build(self.loopgp("chains.c", "--profile-generate").stdout, "probed", "main.c"))
        records = [json.loads(line) for line in self.read("loopgp.profile").splitlines()]
        self.write("loopgp.profile", "".join(
            json.dumps({**record, "nanoseconds": 10**9 * (3 if record["function"] == "often" else 1)}) + "\n"
            for record in records))
        text = self.analyze({"chains.c": FILES["src/chains.c"]}, "--profile", "loopgp.profile").stdout
        self.assertEqual([(share, name) for share, _, name in self.rows(text)],
                         [("75.0", "often"), ("25.0", "once")])
        self.assertIn("as the profile measured", text)

    def test_reports_cover_the_project(self):
        self.analyze(FILES, "--report", "all.html", "--report", "all.sarif", "--report", "all.json")
        self.assertEqual({function["file"] for function in json.loads(self.read("all.json"))["functions"]},
                         set(FILES))
        results = json.loads(self.read("all.sarif"))["runs"][0]["results"]
        ranked = sorted(results, key=lambda result: -result["rank"])
        self.assertEqual([result["partialFingerprints"]["functionAndLoop/v1"] for result in ranked[:2]],
                         ["product:1", "often:1"])
        page = self.read("all.html")
        links = re.findall(r'class="place"><a href="#(f\d+)"><code>(\w+)', page)
        self.assertEqual([name for _, name in links], ["product", "often", "once", "main", "main"])
        for card, name in links:
            self.assertIn(f'<article id="{card}"><h2><code>{name}<', page)

    def test_a_file_with_errors_hides_no_other(self):
        done = self.analyze({**FILES, "src/broken.c": "int ?"}, "--report", "all.sarif", status=1)
        self.assertRegex(done.stderr, r"(?s)src/broken\.c:1.*error.*1 of 4 files failed")
        self.assertIn("'product'", done.stdout)
        self.assertIn("product", self.read("all.sarif"))

    def test_without_a_project(self):
        self.assertIn("-p BUILD_DIR", self.loopgp("analyze", status=2).stderr)
        self.assertIn("cannot open", self.loopgp("analyze", "-p", "nowhere", status=1).stderr)
        self.assertIn("no C file", self.analyze({"a.cpp": ""}, status=1).stderr)
        self.assertIn("one input file", self.analyze(FILES, "--function", "once", status=2).stderr)

"""Several objectives, and the export of every scored program."""
import csv
from operator import le
from xml.etree import ElementTree

from tests.support.endtoend import EndToEndTest
from tests.support.programs import PRODUCT

SEARCH = ("--function", "product", "--param", "n=800", "--evaluations", "600")


class Fronts(EndToEndTest):
    def rows(self, name):
        return list(csv.DictReader(self.read(name).splitlines(), delimiter="\t"))

    def test_the_front_is_that_of_all_that_was_scored(self):
        options = (*SEARCH, "--search", "nsga2", "--export", "all.tsv", "--report", "front.tsv")
        run = self.optimize(PRODUCT, *options, "--report", "front.svg", "-j1")
        points, front = ([tuple(float(row[key]) for key in ("time", "size", "memory"))
                          for row in self.rows(name)] for name in ("all.tsv", "front.tsv"))
        undominated = {point for point in points
                       if not any(other != point and all(map(le, other, point)) for other in points)}
        self.assertEqual(front, sorted(undominated))
        self.assertGreater(len(front), 3)
        self.assertGreater(front[0][1], front[-1][1])
        self.assertTrue(any(memory for *_, memory in points))
        programs = [row["program"] for row in self.rows("front.tsv")]
        self.assertEqual([row["program"] for row in run.report["searches"][0]["front"]], programs)
        plot = ElementTree.parse(self.folder / "front.svg")
        self.assertEqual([title.text for title in plot.iterfind(".//{*}title")], programs * 2)
        self.assertIn(f"| {programs[1]} ", run.messages)
        everything = self.read("all.tsv")
        self.optimize(PRODUCT, *options, "-j2")
        self.assertEqual(self.read("all.tsv"), everything)
        for index in 0, len(front) // 2:
            again = self.optimize(PRODUCT, *SEARCH[:4], "--apply", programs[index])
            self.assertEqual(again.function("product")["regions"][0]["cost_after"], front[index][0])
            self.assert_same_results(PRODUCT, again.text)

    def test_memory_is_that_of_the_buffers(self):
        """Distributing the loop needs a copy of `t` for each iteration."""
        source = ("void f(double *restrict a, double *restrict b) {\n  for (int i = 1; i <= 5000; i++) {\n"
                  "    double t = b[i] / 3;\n    a[i] = a[i - 1] + t;\n  }\n}\n")
        self.optimize(source, "--search", "exhaustive", "--ops", "Distribute,Expand", "--objectives",
                      "time,memory", "--model", "steps", "--export", "all.tsv")
        self.assertEqual({row["memory"] for row in self.rows("all.tsv")}, {"0", "40000"})

    def test_object_is_what_the_compiler_makes(self):
        self.optimize(PRODUCT, *SEARCH[:4], "--ops", "Interchange", "--evaluations", "3", "--objectives",
                      "time,object", "--report", "front.tsv")
        fastest = self.rows("front.tsv")[0]
        self.optimize(PRODUCT, *SEARCH[:4], "--min-work", "auto", "--apply", fastest["program"])
        self.command("cc", "-Os", "-ffp-contract=off", "-c", "out.c")
        symbols = [line.split() for line in self.command("nm", "-S", "out.o").stdout.splitlines()]
        function = next(int(symbol[1], 16) for symbol in symbols if symbol[-1] == "product")
        self.assertGreaterEqual(int(fastest["object"]), function)
        self.assertLess(int(fastest["object"]), int(self.command("size", "out.o").stdout.split()[6]))

    def test_every_engine_exports_also_when_it_resumes(self):
        for engine in "gp", "ge", "ga", "random", "nsga2":
            options = (*SEARCH, "--evaluations", "150", "--search", engine)
            plain = self.optimize(PRODUCT, *options)
            exports = []
            for _ in range(2):
                run = self.optimize(PRODUCT, *options, "--export", "all.tsv", "--checkpoint", engine)
                exports.append(self.rows("all.tsv"))
                self.assertEqual(run.text, plain.text)
            self.assertEqual(exports[0], exports[1], engine)
            region, = run.function("product")["regions"]
            self.assertGreaterEqual(len({row["program"] for row in exports[0]}), region["evaluations"])
            self.assertEqual([exports[0][0][key] for key in ("program", "generation")], ["L1", "0"])
            self.assertIn(region["cost_after"], [float(row["cost"]) for row in exports[0] if row["cost"]])

    def test_mistakes(self):
        self.write("in.c", PRODUCT)
        for options in (["--objectives", "time"], ["--objectives", "time,speed"], ["--report", "front.svg"],
                        ["--export", "in.c"], ["--export", "a.tsv", "-o", "a.tsv"],
                        ["--export", "a.tsv", "--apply", "L1"], ["--search", "nsga2", "--model", "size"]):
            self.loopgp("in.c", *options, status=2)

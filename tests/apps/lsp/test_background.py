"""Lenses, hints, diagnostics and folds, and their agreement with hover and `loopgp analyze`."""
import json
import re

from tests.apps.lsp.client import DECORATING, REFRESHING, Client, lines_of, offset_of
from tests.apps.lsp.sample import NEST_START, SOURCE, SampleTest
from tests.apps.lsp.test_protocol import CANCELLED, CONTENT_MODIFIED, ENDLESS
from tests.support.endtoend import LOOPGP, TARGET

SHORT = ("--evaluations", "150")
SUM = """float f(int n, const float *a) {
  float s = 0;
  for (int i = 0; i < n; i++) // (all)
    s += a[i];
  for (int few = 0; few < 9; few++) s += (float)few;
  return s;
}
"""
SCALE = "void f(int n, double *a, const double *b) {\n  for (int i = 0; i < n; i++) a[i] = b[i] / 3;\n}\n"


class BackgroundTest(SampleTest):
    def start(self, text, options=SHORT, capabilities=DECORATING):
        client = Client([LOOPGP, "lsp", *TARGET, *options], capabilities)
        self.addCleanup(client.close)
        client.open((self.folder / "in.c").as_uri(), text)
        return client

    def titles(self, client):
        return [lens["command"]["title"] for lens in client.lenses()]


class Agreement(BackgroundTest):
    def test_hints_hover_and_lenses_say_what_analyze_says(self):
        self.write("in.c", SOURCE)
        self.loopgp("analyze", "in.c", "--report", "report.json", *TARGET, *SHORT)
        functions = json.loads(self.read("report.json"))["functions"]
        loops = [loop for function in functions for loop in function["loops"]]
        client = self.start(SOURCE)
        hints = client.hints()
        self.assertEqual([(hint["position"]["line"] + 1, hint["label"].partition(":")[0]) for hint in hints],
                         [(loop["line"], f"{loop['id']} {loop['verdict']}") for loop in loops])
        for hint, loop in zip(hints, loops):
            end = offset_of(SOURCE, hint["position"])
            self.assertEqual(SOURCE[end - 1], ")")
            hover = client.hover(SOURCE[end - 1:])["contents"]["value"].replace("\\", "")
            self.assertIn(f"{loop['id']} {loop['verdict']}**: {loop['reason']}", hover)
        gains = [f"{region['speedup']:.1f}"
                 for function in functions for region in function["regions"] if region["rewritten"]]
        self.assertTrue(gains)
        self.assertEqual(re.findall(r"Optimize \(predicted ([\d.]+)", " ".join(self.titles(client))), gains)

    def test_a_callee_in_another_file_of_the_project(self):
        source = "double third(double);\n" + SCALE.replace("b[i] / 3", "third(b[i])")
        self.write("in.c", source)
        self.write("third.c", "double third(double x) { return x / 3; }\n")
        self.write("build/compile_commands.json", json.dumps(
            [{"directory": str(self.folder), "file": name, "arguments": ["gcc", "-O3", "-c", name]}
             for name in ("in.c", "third.c")]))
        self.assertIn("parallel: ", self.loopgp("analyze", "-p", "build", "in.c", *TARGET, *SHORT).stdout)
        client = self.start(source)
        self.assertNotIn("kept", client.hover("for")["contents"]["value"])
        self.assertEqual([hint["label"] for hint in client.hints()], ["L1 parallel"])
        (lens,) = client.lenses()
        self.assertRegex(lens["command"]["title"], "^Rewritten under loopgp cc -p")
        self.assertEqual(lens["command"]["command"], "")

    def test_loops_from_an_included_file(self):
        head, loop, tail, _ = SCALE.split("\n")
        self.write("body.h", loop + "\n")
        client = self.start(f'{head}\n#include "body.h"\n{tail}\n')
        self.assertEqual([(hint["label"], hint["position"]["line"]) for hint in client.hints()],
                         [("L1 parallel", 1)])
        client.click(client.lenses()[0])
        self.assertIn("omp parallel", client.text)

    def test_until_the_search_is_done_hover_gives_no_verdict_that_could_change(self):
        client = self.start(SOURCE, ENDLESS)
        self.assertRegex(client.hover(NEST_START)["contents"]["value"],
                         r"^\*\*loopgp: L3\*\*: the search is still running\. As written, its iterations are")
        self.assertIn("L1 kept", client.hover("for (int shown")["contents"]["value"])
        self.assertEqual(client.action(NEST_START, "Optimize")["title"], "Optimize this loop nest")


class Decorations(BackgroundTest):
    def test_a_click_on_the_lens_optimizes_and_another_restores(self):
        client = self.start(SCALE)
        (lens,) = client.lenses()
        self.assertEqual(lens["range"]["start"], client.at("for"))
        client.click(lens)
        self.assertEqual(client.text, self.optimize(SCALE, *SHORT).text)
        self.assertEqual(client.diagnostics(), [])
        client.click(client.lenses()[-1])
        self.assertEqual(client.text, SCALE)

    def test_only_a_heavy_loop_gets_a_hint_on_its_obstacle(self):
        client = self.start(SUM.replace("  for (int few", "  if (s < 0) return 0;\n  for (int few"))
        (hint,) = client.diagnostics()
        self.assertEqual((hint["severity"], hint["code"], hint["range"]["start"]),
                         (4, "float-reduction", client.at("s += a")))
        self.assertIn("--reassociate", hint["message"])
        self.assertEqual(client.hints()[0]["position"], client.at(" // (all)"))
        client.notify("textDocument/didClose", {"textDocument": {"uri": client.uri}})
        cleared = client.wait_for(lambda message: message.get("method") == "textDocument/publishDiagnostics")
        self.assertEqual(cleared["params"]["diagnostics"], [])

    def test_a_stale_block_has_a_fix_and_an_edited_one_has_none(self):
        self.write("compile_flags.txt", "-DTHREE=3\n")
        source = SCALE.replace("/ 3", "/ THREE")
        client = self.start(self.optimize(source, *SHORT, "--", "-DTHREE=3", "-O2").text)
        client.change("/ (THREE + 4)".join(client.text.rsplit("/ THREE", 1)))
        (stale,) = client.diagnostics()
        self.assertEqual((stale["code"], stale["range"]["start"]),
                         ("stale-block", client.at("// loopgp begin: ")))
        self.assertEqual(self.titles(client)[0], "Make the stale rewrite anew")
        fix = client.actions("// loopgp begin: ", only="quickfix")[0]
        self.assertEqual((fix["diagnostics"], fix["isPreferred"]), ([stale], True))
        client.take(fix)
        self.assertNotIn("/ THREE", client.text)
        self.assertEqual(client.diagnostics(), [])

        client.change(client.text.replace("+ 4)", "+ 5)", 1))
        self.assertEqual([found["code"] for found in client.diagnostics()], ["edited-block"])
        self.assertEqual(client.actions("// loopgp begin: ", only="quickfix"), [])

    def test_the_fix_for_another_versions_block_says_what_it_may_drop(self):
        client = self.start(re.sub(r"(loopgp end) \S+", r"\1", self.optimize(SCALE, *SHORT).text))
        (fix,) = client.actions("// loopgp begin: ", only="quickfix")
        self.assertIn("dropping any edit", fix["title"])
        self.assertNotIn("isPreferred", fix)

    def test_a_saved_header_can_make_a_block_stale(self):
        self.write("real.h", "typedef double real;\n")
        source = '#include "real.h"\n' + SCALE.replace("double", "real")
        client = self.start(self.optimize(source, *SHORT).text)
        self.assertEqual(client.diagnostics(), [])
        header = self.write("real.h", "typedef volatile double real;\n")
        client.notify("textDocument/didSave", {"textDocument": {"uri": header.as_uri()}})
        self.assertIn("stale-block", [found["code"] for found in client.diagnostics()])

    def test_generated_code_folds_and_the_original_stays_in_view(self):
        self.assertIsNone(self.start(SCALE).about_document("foldingRange"))
        client = self.start(self.optimize(SOURCE, *SHORT, "--function", "blend").text)
        ranges = client.about_document("foldingRange")
        hidden = {line for fold in ranges if fold.get("kind") == "region"
                  for line in range(fold["startLine"] + 1, fold["endLine"] + 1)}
        shown = [line.strip() for number, line in enumerate(lines_of(client.text)) if number not in hidden]
        self.assertEqual("".join(line for line in shown if "loopgp" not in line and line != "}"),
                         "".join(line.strip() for line in lines_of(SOURCE) if line.strip() != "}"))
        self.assertIn(client.at("int main")["line"], [fold["startLine"] for fold in ranges])


class Typing(BackgroundTest):
    def wait_for_refresh(self, client):
        client.wait_for(lambda message: message.get("method") == "workspace/inlayHint/refresh")

    def test_what_is_known_moves_with_the_text_even_while_it_has_errors(self):
        client = self.start(SCALE, capabilities=REFRESHING)
        self.wait_for_refresh(client)
        client.change("int broken(\n\n" + SCALE)
        for _ in range(2):
            self.assertEqual([lens["range"]["start"] for lens in client.lenses()], [client.at("for")])
            self.assertEqual([hint["position"] for hint in client.hints()], [client.at(" a[i] =")])
            if "broken" in client.text:
                self.wait_for_refresh(client)
                client.change("\n" + SCALE)
        client.change(SCALE.replace("b[i]", "a[i - 1]"))
        self.assertNotIn("parallel", client.hover("for")["contents"]["value"])
        self.wait_for_refresh(client)
        self.assertEqual([hint["label"] for hint in client.hints()], ["L1 kept: dependence"])

    def test_a_request_that_waits_holds_up_nothing(self):
        client = self.start(SOURCE, ENDLESS)
        document = {"textDocument": {"uri": client.uri}}
        first, second = (client.ask("textDocument/codeLens", document) for _ in range(2))
        self.assertTrue(client.hover(NEST_START))
        client.notify("$/cancelRequest", {"id": first})
        self.assertEqual(client.reply(first)["error"]["code"], CANCELLED)
        client.change("int nothing;")
        self.assertEqual(client.reply(second)["error"]["code"], CONTENT_MODIFIED)
        self.assertEqual(client.lenses(), [])

"""Hover and code actions."""
import json

from tests.apps.lsp.client import MODERN, OPTIMIZE, PLAIN, RESTORE, STEP, Client, apply_edits, position_of
from tests.apps.lsp.sample import NEST_MIDDLE, NEST_START, SOURCE, SampleTest, with_crlf
from tests.support.endtoend import LOOPGP, TARGET

NEEDS_FLAGS = """#include "sizes.h"
void scale(double (*a)[SIDE]) {
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++) a[j][i] *= FACTOR;
}
"""


class ServerTest(SampleTest):
    def start(self, text, *options, name="unsaved.c", capabilities=MODERN):
        client = Client([LOOPGP, "lsp", *TARGET, *options], capabilities)
        self.addCleanup(client.close)
        client.open((self.folder / name).as_uri(), text, version=7)
        return client

    def verdict(self, client, words):
        return client.hover(words)["contents"]["value"]


class Optimize(ServerTest):
    def test_a_part_of_a_nest_means_that_nest(self):
        for source in (SOURCE, with_crlf(SOURCE)):
            client = self.start(source)
            client.lenses()
            (action,) = client.actions(NEST_MIDDLE, "k < n", only=OPTIMIZE)
            self.assertRegex(action["title"], r"^Optimize this loop nest \(predicted \d+\.\d times as fast")
            self.assertNotIn("edit", action)
            client.take(action)
            self.assert_only_the_nest_changed(source, client.text)
            self.assertIn("-fopenmp", client.sent("window/showMessage")[-1]["message"])
            original = client.text.partition("loopgp original")[2]
            self.assertIn("already-optimized", self.verdict(client, original[original.index(NEST_START):]))

            client.take(client.action("loopgp begin: L", "Restore"))
            self.assertEqual(client.text, source)

    def test_a_stale_nest_is_made_anew_and_an_edited_one_stays(self):
        source = "void f(int n, double *a) {\n  for (int i = 0; i < n; i++) a[i] /= 3;\n}\n"
        client = self.start(source)
        client.take(client.action("for (int i", "Optimize"))
        head, _, tail = client.text.rpartition("for (int i = 0; i < n; i++) a[i] /= 3")
        client.change(head + "for (int j = 0; j < n; j++) a[j] /= 7" + tail)
        client.take(client.action("for (int j = 0; j < n; j++) a[j] /= 7", "Optimize"))
        self.assertEqual((client.text.count("loopgp original"), client.text.count("/= 3")), (1, 0))
        self.loopgp("--check", "-", stdin=client.text)

        client.change(client.text.replace("/= 7", "/= 9", 1))
        restore = client.action("loopgp begin: L", "Restore")
        self.assertNotIn("edit", client.result("codeAction/resolve", restore))
        self.assertIn("was edited", client.sent("window/showMessage")[-1]["message"])

    def test_the_result_is_the_commands(self):
        client = self.start(SOURCE)
        client.take(client.action(NEST_START, "Optimize"))
        line = position_of(SOURCE, SOURCE.index(NEST_START))["line"] + 1
        self.assertEqual(client.text, self.optimize(SOURCE, "--lines", f"{line}:{line + 3}").text)

    def test_verifying_waits_until_the_action_is_taken(self):
        for compiler, is_edited in (("gcc", True), ("no-such-compiler", False)):
            client = self.start(SOURCE, "--verify", "--cc", compiler)
            resolved = client.result("codeAction/resolve", client.action("for (int p", "Optimize"))
            self.assertEqual("edit" in resolved, is_edited)
            (shown,) = client.sent("window/showMessage")
            self.assertIn("verified" if is_edited else compiler, shown["message"])

    def test_a_selection_of_whole_lines_leaves_the_next_line_out(self):
        client = self.start(SOURCE)
        client.take(client.actions("  /* 🙂", "  for (int r", only=OPTIMIZE)[0])
        self.assert_only_the_nest_changed(SOURCE, client.text)

    def test_a_client_that_cannot_resolve_gets_edits_at_once(self):
        client = self.start(SOURCE, capabilities=PLAIN)
        actions = client.actions(NEST_START, workDoneToken=5)
        self.assertEqual({action["kind"] for action in actions}, {OPTIMIZE, STEP})
        self.assertTrue(all(action["edit"]["changes"][client.uri] for action in actions))
        edits = actions[0]["edit"]["changes"][client.uri]
        self.assert_only_the_nest_changed(SOURCE, apply_edits(SOURCE, edits))
        kinds = [(params["token"], params["value"]["kind"]) for params in client.sent("$/progress")]
        self.assertEqual([kinds[0], kinds[1], kinds[-1]], [(5, "begin"), (5, "report"), (5, "end")])
        self.assertEqual(client.actions("for (int shown"), [])
        self.assertEqual(client.result("codeAction/resolve", actions[0]), actions[0])

    def test_where_nothing_can_be_done(self):
        client = self.start(SOURCE)
        self.assertEqual(client.actions("by_hand();"), [])
        self.assertEqual(client.actions(NEST_START, only="quickfix"), [])
        self.assertEqual(client.actions(NEST_START, only="refactor.rewrite.loop"), [])
        (action,) = client.actions("for (int shown")
        self.assertIn("printf", action["disabled"]["reason"])

    def test_a_search_without_gain_says_why(self):
        client = self.start("void f(int n, double *a) { for (int i = 1; i < n; i++) a[i] /= a[i - 1]; }")
        client.lenses()
        action = client.action("for", "Optimize this loop nest (no gain")
        self.assertNotIn("edit", client.result("codeAction/resolve", action))
        self.assertRegex(client.sent("window/showMessage")[0]["message"], r"L1 kept: .*a\[i - 1\]")

    def test_bytes_that_are_not_unicode_are_never_rewritten(self):
        client = self.start(SOURCE.replace("Größe", "\udce9").replace("0.25;", "/* \ud800 */ 0.25;"))
        self.assertIn("edit", client.result("codeAction/resolve", client.action(NEST_START, "Interchange")))
        self.assertNotIn("edit", client.result("codeAction/resolve", client.action("for (int col", "Tile")))
        self.assertIn("not UTF-8", client.sent("window/showMessage")[-1]["message"])


class Steps(ServerTest):
    def titles(self, client, words):
        return [action["title"].partition(":")[0] for action in client.actions(words, only=STEP)]

    def test_only_legal_steps_are_offered(self):
        client = self.start(SOURCE)
        outer = set(self.titles(client, "for (int col"))
        self.assertLessEqual({"Interchange", "Distribute", "Reverse"}, outer)
        self.assertNotIn("Reverse", self.titles(client, "for (int row"))
        self.assertIn("Interchange(2)", self.titles(client, NEST_START))

    def test_every_offered_step_keeps_the_results(self):
        client = self.start(SOURCE)
        texts = set()
        for action in client.actions("for (int col", only=STEP):
            with self.subTest(action["title"]):
                client.take(action)
                self.assertNotIn(client.text, texts)
                texts.add(client.text)
                self.assert_same_results(SOURCE, client.text, threads=(2,))
            client.change(SOURCE)

    def test_steps_without_a_guard_follow_each_other(self):
        client = self.start(SOURCE)
        edits = client.take(client.action("for (int col", "Interchange"))
        self.assertNotIn("grid", "".join(edit["newText"] for edit in edits), "unchanged lines are not sent")
        self.assertLess(client.text.index("for (int row"), client.text.index("for (int col"))
        client.take(client.action("for (int row", "Distribute"))
        self.assertEqual(client.text.count("for (int row"), 2)
        client.take(client.action("for (int row", "Fusion"))
        self.assertEqual(client.text.count("for (int row"), 1)
        self.assertNotRegex(client.text, "loopgp|pragma")
        self.assert_same_results(SOURCE, client.text, threads=())

    def test_a_step_that_needs_a_guard_can_be_restored(self):
        client = self.start(SOURCE)
        client.take(client.action("for (int p", "Interchange"))
        self.assertIn("guard", client.sent("window/showMessage")[-1]["message"])
        self.assert_same_results(SOURCE, client.text, threads=())
        self.assertEqual(client.actions("for (int col", only=RESTORE), [])
        client.take(client.action("loopgp begin: L1", "Restore"))
        self.assertEqual(client.text, SOURCE)

    def test_restoring_keeps_the_helpers_of_a_plain_step(self):
        source = SOURCE.replace("void by_hand(void) {\n", """void by_hand(void) {
  double *first = grid[fgetc(stdin) + 1], *second = other[fgetc(stdin) + 1];
  for (int e = 0; e < 100; e++) first[e] += second[e];
  puts("");
""")
        client = self.start(source)
        client.take(client.action("for (int col", "Tile"))
        tiled = client.text
        self.assertIn("loopgp_min", tiled.partition("void by_hand")[2])
        client.take(client.action("for (int e", "Reverse"))
        client.take(client.action("loopgp begin: L1", "Restore"))
        self.assertEqual(client.text.partition("void by_hand")[2], tiled.partition("void by_hand")[2])
        self.assert_same_results(source, client.text, threads=())


class Hover(ServerTest):
    def test_verdicts(self):
        client = self.start(with_crlf(SOURCE))
        client.lenses()
        self.assertRegex(self.verdict(client, NEST_START), r"^\*\*loopgp: L3 (parallel|restructured)\*\*: ")
        self.assertRegex(self.verdict(client, "shown < 2"), r"(?s)L1 kept.*printf.*unknown-call")
        self.assertIsNone(client.hover("out[i][j]"))
        self.assertIsNone(client.hover("void blend"))

    def test_positions_count_utf16_units(self):
        line = "/* 𝓍𝓍𝓍𝓍𝓍𝓍 */ for (int i = 0; i < 9; i++) for (int j = 0; j < 9; j++) a[i][j] = 0;"
        client = self.start("int a[9][9];\rvoid f(void) {\r" + line + "\r}", capabilities={})
        client.lenses()
        self.assertRegex(self.verdict(client, " for (int j"), "^loopgp: L1 kept")
        inner = client.hover("for (int j")
        self.assertRegex(inner["contents"]["value"], "^loopgp: L2 kept")
        self.assertEqual(inner["range"]["start"], {"line": 2, "character": line.index("for (int j") + 6})

    def test_broken_code_and_its_repair(self):
        client = self.start(SOURCE.replace("0.25;", "0.25 𝓍"))
        self.assertRegex(self.verdict(client, NEST_MIDDLE), r"cannot read this file: .*unsaved\.c:\d+")
        self.assertIn("error", client.actions(NEST_MIDDLE)[0]["disabled"]["reason"])
        end = position_of(client.text, client.text.index("0.25 𝓍") + 6)
        client.change(SOURCE, [{"range": {"start": client.at("0.25"), "end": end}, "text": "0.25;"}])
        self.assertIn("L4", self.verdict(client, NEST_MIDDLE))


class Flags(ServerTest):
    def setUp(self):
        super().setUp()
        self.write("a b é/include/sizes.h", "#define SIDE 900\n")
        self.write("a b é/src/scale.c", "what is on disk does not count")

    def write_database(self, folder):
        entry = {"directory": str(self.folder / "a b é"), "file": "src/scale.c",
                 "command": "gcc -Iinclude -DFACTOR=2 -c src/scale.c"}
        self.write(f"{folder}/compile_commands.json", json.dumps([entry]))

    def is_read(self, name="scale.c", *options):
        return "L1" in self.verdict(self.start(NEEDS_FLAGS, *options, name=f"a b é/src/{name}"), "for")

    def test_the_database_is_found_above_the_file(self):
        self.assertFalse(self.is_read())
        self.write("a b é/build/compile_commands.json", "[{")
        self.write_database("a b é/build-debug")
        self.assertTrue(self.is_read())
        self.assertTrue(self.is_read("new.c"), "it borrows the flags of its neighbour")

    def test_the_database_may_be_named(self):
        self.write_database("elsewhere")
        self.assertTrue(self.is_read("scale.c", "-p", str(self.folder / "elsewhere")))

    def test_a_flags_file_and_the_command_line_add_up(self):
        self.write("a b é/compile_flags.txt", "-I\r\ninclude\r\n")
        self.assertFalse(self.is_read())
        self.assertTrue(self.is_read("scale.c", "--", "-DFACTOR=3"))

    def test_an_edit_holds_for_the_headers_as_they_are_now(self):
        self.write_database("a b é")
        client = self.start(NEEDS_FLAGS, name="a b é/src/scale.c")
        action = client.action("for", "Interchange")
        self.write("a b é/include/sizes.h", "#define SIDE 900\n#undef FACTOR\ndouble next(void);\n"
                                            "#define FACTOR next()\n")
        self.assertNotIn("edit", client.result("codeAction/resolve", action))
        client.notify("textDocument/didSave", {"textDocument": {"uri": "file:///any.h"}})
        client.lenses()
        self.assertIn("unknown-call", self.verdict(client, "for"))

    def test_spellings_of_a_uri(self):
        client = self.start(SOURCE, name="a b é/c+.c")
        for uri in (f"file://localhost{self.folder}/a%20b%20%c3%a9/c+.c", f"file:{self.folder}/a b é/c%2B.c"):
            client.uri = uri
            self.assertIn("L3", self.verdict(client, NEST_START))
        client.open("untitled:Untitled-1", SOURCE)
        self.assertTrue(client.take(client.action(NEST_START, "Interchange")))

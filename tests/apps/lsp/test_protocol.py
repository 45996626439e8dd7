"""The server's life, its error replies, and cancelling."""
import os
import signal
from pathlib import Path

from tests.apps.lsp.client import MODERN, Client, apply_edits, frame
from tests.apps.lsp.sample import NEST_START, SOURCE
from tests.support.endtoend import LOOPGP, TARGET, EndToEndTest

PARSE, INVALID_REQUEST, NO_METHOD, INVALID_PARAMS, INTERNAL = -32700, -32600, -32601, -32602, -32603
NOT_INITIALIZED, CANCELLED, CONTENT_MODIFIED = -32002, -32800, -32801
ENDLESS = ("--evaluations", "1000000000", "--generations", "1000000", "--stall", "0", "--jobs", "1")


class ProtocolTest(EndToEndTest):
    def start(self, *options, capabilities=MODERN):
        client = Client([LOOPGP, "lsp", *TARGET, *options], capabilities)
        self.addCleanup(client.close)
        client.open((self.folder / "in.c").as_uri(), SOURCE)
        return client

    def assert_serves(self, client):
        self.assertIn("printf", client.hover("for (int shown")["contents"]["value"])


class Life(ProtocolTest):
    def test_in_order(self):
        client = self.start(capabilities=None)
        self.assertEqual(client.error("textDocument/hover", {}), NOT_INITIALIZED)
        offered = client.result("initialize", {"capabilities": MODERN})["capabilities"]
        self.assertTrue(offered["hoverProvider"] and offered["codeActionProvider"]["resolveProvider"])
        self.assertEqual(client.error("initialize", {"capabilities": {}}), INVALID_REQUEST)
        self.assertIsNone(client.result("shutdown"))
        self.assertEqual(client.error("textDocument/hover", {}), INVALID_REQUEST)
        client.notify("exit")
        self.assertEqual(client.process.wait(60), 0)

    def test_a_client_without_literals_gets_commands(self):
        client = self.start(capabilities={"workspace": {"applyEdit": True}})
        offered = client.server["capabilities"]
        self.assertIs(offered["codeActionProvider"], True)
        command = client.action("for (int col", "Interchange")
        self.assertEqual(set(command), {"title", "command", "arguments"})
        self.assertEqual(offered["executeCommandProvider"]["commands"], [command["command"]])
        self.assertIsNone(client.result("workspace/executeCommand", command))
        [request] = client.sent("workspace/applyEdit")
        client.change(apply_edits(SOURCE, request["edit"]["changes"][client.uri]))
        self.assertLess(client.text.index("for (int row"), client.text.index("for (int col"))
        self.assertEqual(client.error("workspace/executeCommand", command), CONTENT_MODIFIED)

    def test_a_client_that_can_take_no_edit_gets_no_actions(self):
        self.assertEqual(self.start(capabilities={}).actions("for (int col"), [])

    def test_without_shutdown(self):
        client = self.start()
        client.notify("exit")
        self.assertEqual(client.process.wait(60), 1)
        self.assertEqual(self.start().close(), 1)

    def test_usage(self):
        for words in (["in.c"], ["--lines", "1:2"], ["--target", "abacus"]):
            self.assertEqual(self.loopgp("lsp", *words, status=2).stdout, "")


class Malformed(ProtocolTest):
    def test_messages(self):
        client = self.start()
        for data, request, code in [
            (frame(b'{"jsonrpc": '), None, PARSE),
            (frame(b""), None, PARSE),
            (frame(b"\0\xff\xfe"), None, PARSE),
            (frame(b"[" * 100000), None, PARSE),
            (b'Content-Type: x\r\n\r\n{"left": "over"}', None, PARSE),
            (b"Content-Length: -4\r\n\r\n", None, PARSE),
            (b"Content-Length: 99999999999999999999999\r\n\r\n" + b"x" * 200000, None, PARSE),
            (b'Content-Length: 5\r\n\r\n{"too": "short"}', None, PARSE),
            (frame(b"[]"), None, INVALID_REQUEST),
            (frame(b'{"jsonrpc": "2.0", "id": {}, "method": "shutdown"}'), None, INVALID_REQUEST),
            (frame(b'{"id": "a", "method": "shutdown"}'), "a", INVALID_REQUEST),
            (frame(b'{"jsonrpc": "2.0", "id": "b", "method": 4}'), "b", INVALID_REQUEST),
            (frame(b'{"jsonrpc": "2.0", "id": "c", "method": "$/unknown"}').lower(), "c", NO_METHOD),
            (frame(b'{"jsonrpc": "2.0", "id": "d", "method": "textDocument/hover"}'), "d", INVALID_PARAMS),
        ]:
            with self.subTest(data[:60]):
                client.write(data)
                self.assertEqual(client.reply(request)["error"]["code"], code)
                self.assert_serves(client)
        self.assertEqual(client.seen, [])

    def test_parameters(self):
        client = self.start()
        document = {"textDocument": {"uri": client.uri}}
        data = client.action(NEST_START, "Interchange")["data"]
        for method, params in [
            ("textDocument/hover", {**document, "position": {"line": -1, "character": 0}}),
            ("textDocument/hover", {**client.place("for"), "textDocument": {"uri": "file:///closed.c"}}),
            ("textDocument/codeAction", {**document, "range": 3}),
            ("codeAction/resolve", {"title": "another server's"}),
            ("codeAction/resolve", {"data": {**data, "program": "L3 Juggle"}}),
            ("codeAction/resolve", {"data": {**data, "lines": [0, -1]}}),
        ]:
            self.assertEqual(client.error(method, params), INVALID_PARAMS, params)
        far = {"line": 2**31, "character": 2**40}
        self.assertIsNone(client.result("textDocument/hover", {**document, "position": far}))
        for method in ("textDocument/didOpen", "textDocument/didChange", "$/cancelRequest", "unknown"):
            client.notify(method, [1])
        client.send(id=99, result=None)
        self.assert_serves(client)
        self.assertEqual(client.seen, [])

    def test_a_change_that_cannot_be_followed_closes_the_document(self):
        client = self.start()
        client.change(SOURCE, [{"range": {}, "text": ""}])
        self.assertEqual(client.error("textDocument/hover", client.place("for")), INVALID_PARAMS)

    def test_bytes_that_are_not_utf8(self):
        client = self.start()
        client.text = "/* ?? */ void f(void) { for (;;) f(); }"
        client.write(frame(b'{"jsonrpc": "2.0", "method": "textDocument/didChange", "params": '
                           b'{"textDocument": {"uri": "%s"}, "contentChanges": [{"text": "%s"}]}}'
                           % (client.uri.encode(), client.text.encode().replace(b"??", b"\xe9\xff"))))
        self.assertEqual(client.hover("for")["range"]["start"], client.at("for"))

    def test_more_requests_than_run_at_once(self):
        client = self.start()
        params = client.place("for (int shown")
        for request in [client.ask("textDocument/hover", params) for _ in range(40)]:
            self.assertIn("printf", client.reply(request)["result"]["contents"]["value"])


class Searching(ProtocolTest):
    def setUp(self):
        super().setUp()
        self.client = self.start(*ENDLESS)
        self.action = self.client.action(NEST_START, "Optimize")
        self.request = self.client.ask("codeAction/resolve", self.action)
        begin = self.client.wait_for(lambda message: message.get("method") == "$/progress")["params"]
        self.assertEqual((begin["value"]["kind"], begin["value"]["cancellable"]), ("begin", True))
        self.token = begin["token"]
        self.assertEqual(self.client.sent("window/workDoneProgress/create"), [{"token": self.token}])

    def children(self):
        server = self.client.process.pid
        return [int(child) for child in Path(f"/proc/{server}/task/{server}/children").read_text().split()]

    def assert_ends_with(self, code):
        self.assertEqual(self.client.reply(self.request)["error"]["code"], code)
        self.assertEqual(self.client.sent("$/progress")[-1], {"token": self.token, "value": {"kind": "end"}})

    def test_cancel_the_request(self):
        self.assertIn("disabled", self.client.actions("for (int shown")[0])
        self.client.notify("$/cancelRequest", {"id": self.request})
        self.assert_ends_with(CANCELLED)
        self.assertEqual(self.client.error("unknown"), NO_METHOD)
        self.assertEqual(self.children(), [])

    def test_cancel_the_progress(self):
        self.client.notify("window/workDoneProgress/cancel", {"token": self.token})
        self.assert_ends_with(CANCELLED)

    def test_the_buffer_changes(self):
        self.client.change("\n" + SOURCE)
        self.assert_ends_with(CONTENT_MODIFIED)
        self.assertEqual(self.client.error("codeAction/resolve", self.action), CONTENT_MODIFIED)

    def test_shutdown(self):
        self.assertIsNone(self.client.result("shutdown"))
        self.assert_ends_with(CANCELLED)
        self.assertEqual(self.client.close(), 0)

    def test_the_search_dies(self):
        (child,) = self.children()
        os.kill(child, signal.SIGKILL)
        self.assert_ends_with(INTERNAL)
        self.assert_serves(self.client)

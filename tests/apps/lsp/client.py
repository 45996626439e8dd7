"""A client of the language server, for its tests and its benchmark."""
import json
import os
import queue
import re
import subprocess
import threading

TIMEOUT_SECONDS = 120
OPTIMIZE, STEP, UNDO, RESTORE = (f"refactor.rewrite.loopgp.{name}"
                                 for name in ("optimize", "step", "undo", "restore"))

LITERALS = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["refactor.rewrite"]}}}
# It takes code actions with edits, and knows nothing newer.
PLAIN = {"textDocument": {"codeAction": LITERALS}}
MODERN = {
    "textDocument": {
        "codeAction": {**LITERALS, "dataSupport": True, "disabledSupport": True,
                       "resolveSupport": {"properties": ["edit"]}},
        "hover": {"contentFormat": ["markdown"]},
    },
    "workspace": {"workspaceEdit": {"documentChanges": True}},
    "window": {"workDoneProgress": True},
}

# It shows diagnostics, and takes the edits of lenses.
DECORATING = {**MODERN, "textDocument": {**MODERN["textDocument"], "publishDiagnostics": {}},
              "workspace": {**MODERN["workspace"], "applyEdit": True}}
REFRESHING = {**DECORATING, "workspace": {**DECORATING["workspace"], "codeLens": {"refreshSupport": True},
                                          "inlayHint": {"refreshSupport": True}}}


def lines_of(text):
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n|$)", text)


def position_of(text, offset):
    before = re.split(r"\r\n|\r|\n", text[:offset])
    return {"line": len(before) - 1, "character": len(before[-1].encode("utf-16-le", "surrogatepass")) // 2}


def offset_of(text, position):
    """Fails on a position inside a character or past its line's end."""
    lines = lines_of(text)
    units = lines[position["line"]].rstrip("\r\n").encode("utf-16-le", "surrogatepass")
    assert 2 * position["character"] <= len(units), position
    column = len(units[:2 * position["character"]].decode("utf-16-le"))
    return sum(map(len, lines[:position["line"]])) + column


def apply_edits(text, edits):
    pieces, done = [], 0
    for edit in edits:
        start, end = (offset_of(text, edit["range"][side]) for side in ("start", "end"))
        assert done <= start <= end, "edits are in order and do not overlap"
        pieces += [text[done:start], edit["newText"]]
        done = end
    return "".join(pieces) + text[done:]


def frame(body):
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


class Client:
    """Has one document open at a time. `seen` holds what the server sent besides the awaited replies."""

    def __init__(self, command, capabilities=MODERN, **popen):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **popen)
        self.incoming, self.seen, self.last_id = queue.Queue(), [], 0
        self.reader = threading.Thread(target=self.read_all, daemon=True)
        self.reader.start()
        if capabilities is not None:
            self.server = self.result("initialize", {"processId": os.getpid(), "capabilities": capabilities})
            self.notify("initialized", {})

    def read_all(self):
        while header := re.fullmatch(rb"Content-Length: (\d+)\r\n", self.process.stdout.readline()):
            self.process.stdout.readline()
            self.incoming.put(json.loads(self.process.stdout.read(int(header[1])).decode()))
        self.incoming.put(None)

    def close(self):
        """Returns the exit status."""
        self.process.stdin.close()
        status = self.process.wait(TIMEOUT_SECONDS)
        self.reader.join()
        self.process.stdout.close()
        return status

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, **message):
        self.write(frame(json.dumps({"jsonrpc": "2.0", **message}).encode()))

    def notify(self, method, params=None):
        self.send(method=method, params=params)

    def ask(self, method, params=None):
        self.last_id += 1
        self.send(id=self.last_id, method=method, params=params)
        return self.last_id

    def wait_for(self, condition):
        while True:
            message = self.incoming.get(timeout=TIMEOUT_SECONDS)
            assert message is not None, "the server ended, or wrote something that is no message"
            if message.get("method") == "window/workDoneProgress/create":
                self.send(id=message["id"], result=None)
            if condition(message):
                return message
            self.seen.append(message)

    def reply(self, request):
        def is_reply(message):
            return "method" not in message and message["id"] == request

        for message in filter(is_reply, self.seen):
            self.seen.remove(message)
            return message
        return self.wait_for(is_reply)

    def result(self, method, params=None):
        reply = self.reply(self.ask(method, params))
        assert "error" not in reply, reply
        return reply["result"]

    def error(self, method, params=None):
        return self.reply(self.ask(method, params))["error"]["code"]

    def sent(self, method):
        return [message["params"] for message in self.seen if message.get("method") == method]

    def open(self, uri, text, version=1):
        self.uri, self.text, self.version = uri, text, version
        self.notify("textDocument/didOpen",
                    {"textDocument": {"uri": uri, "languageId": "c", "version": version, "text": text}})

    def change(self, text, changes=None):
        self.text, self.version = text, self.version + 1
        self.notify("textDocument/didChange", {"textDocument": {"uri": self.uri, "version": self.version},
                                               "contentChanges": changes or [{"text": text}]})

    def at(self, words):
        return position_of(self.text, self.text.index(words))

    def place(self, words):
        return {"textDocument": {"uri": self.uri}, "position": self.at(words)}

    def hover(self, words):
        return self.result("textDocument/hover", self.place(words))

    def about_document(self, method, **more):
        return self.result(f"textDocument/{method}", {"textDocument": {"uri": self.uri}, **more})

    def lenses(self):
        """Unless the client takes refreshes, this waits for the background search."""
        return self.about_document("codeLens")

    def hints(self):
        whole = {"start": position_of("", 0), "end": position_of(self.text, len(self.text))}
        return self.about_document("inlayHint", range=whole)

    def diagnostics(self):
        self.lenses()
        return self.sent("textDocument/publishDiagnostics")[-1]["diagnostics"]

    def click(self, lens):
        self.result("workspace/executeCommand", lens["command"])
        (change,) = self.sent("workspace/applyEdit")[-1]["edit"]["documentChanges"]
        assert change["textDocument"]["version"] == self.version, self.sent("window/showMessage")
        self.change(apply_edits(self.text, change["edits"]))

    def actions(self, start, end=None, only=None, **more):
        """For a selection from the start of some words to the start of others."""
        context = {"diagnostics": [], **({"only": [only]} if only else {})}
        return self.result("textDocument/codeAction", {
            "textDocument": {"uri": self.uri}, "context": context,
            "range": {"start": self.at(start), "end": self.at(end or start)}, **more})

    def action(self, words, title):
        actions = self.actions(words)
        found = [action for action in actions if action["title"].startswith(title)]
        assert found, f"no {title} in {[action['title'] for action in actions]}"
        return found[0]

    def take(self, action):
        """Resolves the action and applies it. Returns its edits."""
        resolved = self.result("codeAction/resolve", action)
        assert "edit" in resolved, self.sent("window/showMessage")
        (change,) = resolved["edit"]["documentChanges"]
        assert change["textDocument"] == {"uri": self.uri, "version": self.version}, change
        self.change(apply_edits(self.text, change["edits"]))
        return change["edits"]

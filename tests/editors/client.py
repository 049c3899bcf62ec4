"""Speaks to `xref lsp` as an editor does, one request at a time."""

import json
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import unquote

CAPABILITIES = {
    "textDocument": {
        "hover": {"contentFormat": ["markdown"]},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
    }
}


class Refused(Exception):
    pass


class Editor:
    def __init__(self, process, root):
        self.process, self.root = process, root
        self.buffers, self.messages, self.count = {}, [], 0

    def send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def request(self, method, **params):
        self.count += 1
        self.send(id=self.count, method=method, params=params or None)
        while True:
            headers = dict(
                line.split(b": ") for line in iter(lambda: self.process.stdout.readline().strip(), b"")
            )
            reply = json.loads(self.process.stdout.read(int(headers[b"Content-Length"])))
            if "method" in reply:
                self.messages.append(reply["params"])
                if "id" in reply:
                    self.send(id=reply["id"], result=None)
            elif "error" in reply:
                raise Refused(reply["error"]["message"])
            else:
                return reply["result"]

    def document(self, path):
        return {"uri": (self.root / path).as_uri()}

    def text(self, path):
        return self.buffers.get(path) or (self.root / path).read_text(encoding="utf-8")

    @contextmanager
    def editing(self, path, text):
        opened = {**self.document(path), "languageId": "cpp", "version": 1, "text": ""}
        self.send(method="textDocument/didOpen", params={"textDocument": opened})
        change = {"textDocument": {**self.document(path), "version": 2}, "contentChanges": [{"text": text}]}
        self.send(method="textDocument/didChange", params=change)
        self.buffers[path] = text
        try:
            yield
        finally:
            del self.buffers[path]
            self.send(method="textDocument/didClose", params={"textDocument": self.document(path)})

    def ask(self, what, path, word, **params):
        """Ask with the cursor at the start of a word's first occurrence."""
        before = self.text(path).partition(word)[0].split("\n")
        position = {"line": len(before) - 1, "character": len(before[-1].encode("utf-16-le")) // 2}
        return self.request(
            f"textDocument/{what}", textDocument=self.document(path), position=position, **params
        )

    def shown(self, locations, key="range"):
        """`path:line:word` for each location, the word being cut from the text by the range that came."""
        rows = []
        for location in locations:
            path = unquote(location["uri"]).removeprefix("file://").removeprefix(f"{self.root}/")
            start, end = location[key]["start"], location[key]["end"]
            units = self.text(path).split("\n")[start["line"]].encode("utf-16-le")
            word = units[2 * start["character"] : 2 * end["character"]].decode("utf-16-le")
            rows.append(f"{path}:{start['line'] + 1}:{word}")
        return rows


@contextmanager
def start_editor(root, *flags, capabilities=CAPABILITIES, env=None, **opened):
    command = [sys.executable, "-m", "xref", "lsp", *map(str, flags)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env) as process:
        try:
            editor = Editor(process, root)
            editor.request(
                "initialize",
                processId=None,
                capabilities=capabilities,
                **{"rootUri": root.as_uri(), **opened},
            )
            editor.send(method="initialized", params={})
            yield editor
            editor.request("shutdown")
            editor.send(method="exit")
            process.stdin.close()
            assert process.wait(30) == 0
        finally:
            process.kill()

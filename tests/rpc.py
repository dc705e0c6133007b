"""A bare JSON-RPC client, for what a typed one cannot do: send malformed messages, and add no time of its own."""

import json
import subprocess


class Rpc:
    def __init__(self, command, cwd=None, env=None):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self.notifications = []
        self._last_id = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def send_bytes(self, body, header=b"Content-Length"):
        self.process.stdin.write(b"%b: %d\r\n\r\n%b" % (header, len(body), body))
        self.process.stdin.flush()

    def send(self, **message):
        self.send_bytes(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def notify(self, method, params):
        self.send(method=method, params=params)

    def receive(self):
        length = 0
        while (line := self.process.stdout.readline()).strip():
            if line.lower().startswith(b"content-length"):
                length = int(line.partition(b":")[2])
        if not length:
            raise EOFError("the server has stopped")
        return json.loads(self.process.stdout.read(length))

    def wait_for(self, wanted):
        while not wanted(message := self.receive()):
            if "method" in message and "id" in message:
                self.send(id=message["id"], result=None)
            elif "method" in message:
                self.notifications.append(message)
        return message

    def request(self, method, params):
        self._last_id += 1
        self.send(id=self._last_id, method=method, params=params)
        return self.wait_for(lambda message: message.get("id") == self._last_id and "method" not in message)

    def start(self, root, capabilities=None):
        uri = root and root.as_uri()
        reply = self.request("initialize", {"processId": None, "rootUri": uri, "capabilities": capabilities or {}})
        self.notify("initialized", {})
        return reply

    def open(self, uri, text):
        self.notify(
            "textDocument/didOpen", {"textDocument": {"uri": uri, "languageId": "markdown", "version": 0, "text": text}}
        )

    def change(self, uri, version, *changes):
        self.notify(
            "textDocument/didChange", {"textDocument": {"uri": uri, "version": version}, "contentChanges": changes}
        )

    def diagnostics(self, uri, version):
        """The next diagnostics of this version. A server that names no version is taken at its word."""

        def wanted(message):
            params = message.get("params") or {}
            published = message.get("method") == "textDocument/publishDiagnostics" and params["uri"] == uri
            return published and params.get("version", version) == version

        return self.wait_for(wanted)["params"]["diagnostics"]

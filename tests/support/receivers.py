"""Receivers of notifications on loopback: a webhook and a mail server."""

import email
import email.policy
import json
import threading
from socketserver import StreamRequestHandler, ThreadingTCPServer

SECRET = "t0p-s3cret"


class Webhook:
    def __init__(self, website, name="hook"):
        self._website, self._path = website, f"/{name}/{SECRET}"
        self.url = self.answer().replace("http:", "json:")

    def answer(self, status=200, wait=0):
        return self._website.serve(self._path, "{}", status=status, wait=wait)

    def take(self):
        """The messages since the last time, whatever was answered."""
        calls = self._website.calls_to(self._path)
        self._website.calls[:] = [call for call in self._website.calls if call.path != self._path]
        return [json.loads(call.body) for call in calls]

    def titles(self):
        return [message["title"] for message in self.take()]


class MailServer(ThreadingTCPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Smtp)
        self.mails = []
        self.url = f"mailto://127.0.0.1:{self.server_address[1]}?from=feeds@town.example&to=me@town.example"
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Smtp(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for command in self.rfile:
            if command.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                data = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.mails.append(email.message_from_bytes(data, policy=email.policy.default))
            self.wfile.write(b"250 ok\r\n")

"""A small client of the Debug Adapter Protocol."""
import json
import subprocess

from .command import PROGRAM


def framed(body):
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


class Editor:
    def __init__(self, status=0, **how):
        self.process = subprocess.Popen([PROGRAM, "dap"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **how)
        self.status, self.sequence, self.received, self.events = status, 0, 0, []

    def __enter__(self):
        return self

    def __exit__(self, failed, *_):
        self.process.stdin.close()
        self.process.stdout.read()
        assert self.process.wait() == self.status or failed

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def response(self):
        while True:
            header = self.process.stdout.readline()
            assert header.startswith(b"Content-Length: ") and self.process.stdout.readline() == b"\r\n"
            message = json.loads(self.process.stdout.read(int(header.split()[1])).decode())
            self.received += 1
            assert message["seq"] == self.received
            if message["type"] == "response":
                return message
            self.events.append(message)

    def request(self, command, **arguments):
        self.sequence += 1
        self.write(framed(json.dumps({"seq": self.sequence, "type": "request", "command": command,
                                      "arguments": arguments}, default=str).encode()))
        response = self.response()
        assert (response["request_seq"], response["command"]) == (self.sequence, command)
        return response

    def ask(self, command, **arguments):
        response = self.request(command, **arguments)
        assert response["success"], response
        return response["body"]

    def refusal(self, command, **arguments):
        response = self.request(command, **arguments)
        assert not response["success"], response
        return response["message"]

    def sent(self, event):
        self.ask("threads")  # events follow their response
        return [message.get("body") for message in self.events if message["event"] == event]

    def open(self, core, **more):
        self.ask("initialize", adapterID="cudbg-core")
        self.ask("launch", core=core, **more)
        self.ask("configurationDone")
        return self

    def frames(self, thread=1):
        return self.ask("stackTrace", threadId=thread)["stackFrames"]

    def parts(self, holder, **more):
        listed = self.ask("variables", variablesReference=holder["variablesReference"], **more)["variables"]
        return {variable["name"]: variable for variable in listed}

    def scope(self, frame, name):
        [scope] = [s for s in self.ask("scopes", frameId=frame["id"])["scopes"] if s["name"].startswith(name)]
        return self.parts(scope)

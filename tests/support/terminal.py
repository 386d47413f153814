"""The command on a real terminal."""
import os
import pty
import select
import termios
import time

from .command import PROGRAM


class Terminal:
    def __init__(self, *arguments, program=PROGRAM, **environment):
        self.pid, self.descriptor = pty.fork()
        if self.pid == 0:
            os.execve(program, [program, *map(str, arguments)], {**os.environ, "TERM": "xterm", **environment})
        self.unread = ""

    def type(self, keys):
        os.write(self.descriptor, keys.encode())

    def expect(self, wanted):
        """All that was printed up to that text."""
        deadline = time.monotonic() + 60
        while wanted not in self.unread:
            assert select.select([self.descriptor], [], [], max(deadline - time.monotonic(), 0))[0], self.unread
            self.unread += os.read(self.descriptor, 65536).decode(errors="replace")
        before, self.unread = self.unread.split(wanted, 1)
        return before

    def await_editor(self):
        """A prompt appears before the terminal stops handling keys itself."""
        deadline = time.monotonic() + 60
        while termios.tcgetattr(self.descriptor)[3] & termios.ICANON:
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def status(self):
        deadline = time.monotonic() + 60
        while not (ended := os.waitpid(self.pid, os.WNOHANG))[0]:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        os.close(self.descriptor)
        return os.waitstatus_to_exitcode(ended[1])

"""Under nohup, or in the background of a script, these signals are ignored, and programs that we start would be deaf
to them too. A handler that does nothing is not inherited."""
import signal

for number in (signal.SIGINT, signal.SIGHUP):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)

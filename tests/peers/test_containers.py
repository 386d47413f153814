"""run around a process in namespaces of its own."""
import os

from support.command import answer, run
from support.jobs import poor_file_system
from support.stand_in import environment, program


def test_a_process_with_pids_of_its_own_keeps_its_journal_without_locks(tmp_path):
    as_root = ["--map-root-user"] * (os.geteuid() != 0)
    # A number that no process outside has.
    free = max(set(range(2, 30000)) - {int(name) for name in os.listdir("/proc") if name.isdigit()})
    inside = f"echo {free - 1} >/proc/sys/kernel/ns_last_pid; {program()} train; true"
    run("run", "unshare", *as_root, "--pid", "--fork", "--mount-proc", "sh", "-c", inside, cwd=tmp_path,
        env=environment(STAND_IN_FIRST="sleep 1.5", **poor_file_system()))
    process = answer("inspect", *tmp_path.iterdir())["process"]
    assert process["recorded"] and process["pid"] == free

"""The jobs among the independent writer's cores."""
import json

import pytest

from support.command import answer
from support.ranks import blamed

from . import test_independent_cores

CORES, pytestmark = test_independent_cores.FOLDER, test_independent_cores.pytestmark
EVIDENCE = {"other-collective": {"other_collective"}, "one-behind": {"behind"},
            "stuck-majority": {"stuck", "barrier_never_opens"}}


@pytest.mark.parametrize("job", EVIDENCE)
def test_jobs_that_hang(job):
    suspects = blamed(answer("triage", CORES / "waits" / job))
    assert list(suspects) == json.loads((CORES / "waits/answers.json").read_text())[job]["suspects"]
    assert all(kind in EVIDENCE[job] for [kind] in suspects.values())


def test_two_of_their_ranks():
    def diff(rank):
        return answer("diff", *(CORES / f"waits/one-behind/rank{number}.core" for number in (0, rank)))
    assert [diff(rank)["outcome"] for rank in (1, 2, 3, 4)] == ["different", "alike", "different", "alike"]
    assert [side["wanted"] for side in diff(3)["changes"][0]["awaited"]] == ["2948", "2944"]

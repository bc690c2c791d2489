"""On SQLite and the embedded broker, which die only with the program that holds them."""

from tests.faults import trials


def test_fifty_reviewers_lose_nothing_beside_imports_and_runs(workspace):
    trials.fifty_reviewers(workspace)


def test_kills_at_random_moments_lose_nothing_and_leave_nothing_half_made(workspace):
    trials.kills(workspace, trials.program_victims(workspace), trials.KILLS * 2 // 5)

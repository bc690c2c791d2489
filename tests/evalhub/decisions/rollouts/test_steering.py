from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from evalhub.decisions.alerts.models import Alert
from evalhub.decisions.alerts.schedule import tick
from evalhub.decisions.rollouts import aliases, steering
from evalhub.decisions.rollouts.evidence import weigh
from evalhub.decisions.rollouts.guardrails import read_guardrails
from evalhub.decisions.rollouts.models import Rollout
from evalhub.decisions.rollouts.standing import rollouts_of
from scoring.activity.models import Entry
from scoring.errors import BadInput
from scoring.jobs.running import run_waiting
from scoring.providers import load_config
from scoring.stats.sequential import Arm
from tests.releasing import candidate, event, report, serve, start, users_in


def snapshot_for(user):
    return aliases.resolve("chat", user, load_config()).snapshot


def reading(rollout, metric):
    rollout.refresh_from_db()
    return next(each for each in steering.evidence_of(rollout).readings if each.metric == metric)


@pytest.mark.parametrize("verdicts", [(), ("inconclusive",), ("pass", "fail")])
def test_without_a_passed_gate_it_takes_an_override_which_is_recorded(verdicts):
    terms = ("chat", candidate(*verdicts), steering.Plan(), load_config())
    with pytest.raises(BadInput, match="has not passed the gate"):
        steering.start(*terms, by="lee")

    steering.start(*terms, override="The old one is retired.", by="lee")

    assert "The old one is retired." in Entry.objects.get(action="overrode the gate").subject


def test_an_alias_has_one_rollout_at_a_time():
    start()
    with pytest.raises(BadInput, match="End it first"):
        start()


@pytest.mark.parametrize("steps", [[], [0], [25, 5], [5, 75], [100], [float("nan")]])
def test_impossible_steps_are_refused(steps):
    with pytest.raises(BadInput, match="rising percentages"):
        start(steps=steps)


@pytest.mark.parametrize(
    "text",
    [
        "success=+0.02",
        "latency_ms=-5%",
        "success=-2",
        "x=5",
        "=off",
        "sample_ratio=+5%",
        "latency_over_9ms=-0.1",
        "latency_over_9ms=+5",
    ],
)
def test_a_guardrail_that_guards_nothing_is_refused(text):
    with pytest.raises(BadInput):
        read_guardrails([text])


@given(st.text(min_size=1), st.floats(0.1, 50), st.floats(0.1, 50))
def test_no_user_changes_arms_as_a_rollout_ramps(user, one, other):
    before, after = (aliases.arm_of(user, "salt", percent) for percent in sorted([one, other]))

    assert before in (None, after)


def test_each_arm_gets_its_percentage_of_users():
    arms = Counter(aliases.arm_of(str(user), "salt", 10) for user in range(100_000))

    assert [arms["candidate"], arms["control"]] == pytest.approx([10_000] * 2, abs=4 * 95)


def test_a_user_gets_the_snapshot_and_parameters_of_their_arm():
    rollout = start()
    choices = [
        aliases.resolve("chat", users_in(rollout, arm, 1)[0], load_config())
        for arm in ("candidate", "control", None)
    ]

    old = ("old-1", {"temperature": 0.2})
    assert [(c.snapshot, c.parameters) for c in choices] == [("new-2", {"top_p": 0.5}), old, old]


def test_a_user_counts_once_however_many_events_they_send():
    rollout = start()
    busy, quiet = users_in(rollout, "candidate", 2)

    report(*(event(rollout, busy, "candidate", success=False) for _ in range(300)))
    report(*(event(rollout, user, "candidate", success=True) for user in [busy] * 100 + [quiet]))

    found = reading(rollout, "success").candidate
    assert (found.units, found.value) == (2, pytest.approx((0.25 + 1) / 2))
    assert rollout.sums.get().squares == pytest.approx(0.25**2 + 1)


def test_repeated_misassigned_and_outside_events_do_not_count():
    rollout = start()
    [user] = users_in(rollout, "control", 1)
    good, wrong, outside = (
        event(rollout, user, a, success=1) for a in ("control", "candidate", None)
    )

    first, again = report(good, good, wrong, outside), report(good, wrong)

    assert vars(first) == {"counted": 1, "repeated": 1, "outside": 1, "misassigned": 1}
    assert vars(again) == {"counted": 0, "repeated": 2, "outside": 0, "misassigned": 0}
    assert reading(rollout, "success").candidate.units == 0
    assert (rollout.control_users, rollout.misassigned) == (1, 1)


def test_a_refused_batch_leaves_nothing():
    rollout = start()
    [user] = users_in(rollout, "control", 1)

    with pytest.raises(BadInput, match="40 different metrics"):
        report(*(event(rollout, user, "control", **{f"m{n}": 1}) for n in range(41)))

    assert not rollout.events.exists()


def test_a_broken_guardrail_rolls_back_and_alerts():
    rollout = start(steps=[50], automatic=False)
    [user] = users_in(rollout, "candidate", 1)

    serve(rollout, 300, candidate=0.6)

    assert rollout.state == "rolled_back"
    assert snapshot_for(user) == "old-1"
    assert "success changed by -30.0 points" in Alert.objects.open().get().sentence
    assert rollouts_of("new-2")[0].sentence.startswith("Rolled back from “chat”. A guardrail broke")


def test_a_slow_tail_breaks_its_guardrail_though_the_mean_is_the_same():
    rollout = start(steps=[50], guardrails=["latency_over_2000ms=+0.05"])
    times = {"control": [1000] * 400, "candidate": [500] * 320 + [3000] * 80}
    report(
        *(
            event(rollout, user, arm, latency_ms=time)
            for arm in times
            for user, time in zip(users_in(rollout, arm, 400), times[arm], strict=True)
        )
    )

    assert reading(rollout, "latency_ms").change.value == 0
    assert rollout.state == "rolled_back"
    assert "latency_over_2000ms changed by +20.0 points" in rollout.outcome


def test_slower_replies_break_the_latency_guardrail():
    rollout = start(steps=[50])
    report(
        *(
            event(rollout, user, arm, latency_ms=usual + place)
            for arm, usual in (("control", 500), ("candidate", 800))
            for place, user in enumerate(users_in(rollout, arm, 60))
        )
    )

    assert reading(rollout, "latency_ms").change.value == pytest.approx(300 / 529.5)
    assert rollout.state == "rolled_back"


def test_it_ramps_by_itself_and_ships_only_once_every_guardrail_holds():
    rollout = start(steps=[25, 50, 100], step_users=60, step_hours=0, guardrails=["success=-0.07"])

    serve(rollout, 60)
    assert rollout.percent == 50
    serve(rollout, 60)
    assert rollout.is_running
    serve(rollout, 500)
    assert rollout.is_running  # Success holds, but a tenth of the users could be missing unnoticed.
    assert "rule out that 10%" in steering.evidence_of(rollout).doubts[0]
    while rollout.is_running and rollout.candidate_users < 2000:
        serve(rollout, 500)

    assert rollout.state == "shipped"
    assert {snapshot_for(str(user)) for user in range(20)} == {"new-2"}
    assert "from old-1 to new-2" in Entry.objects.get(action="moved an alias").subject


@pytest.mark.parametrize(("ratio", "fit"), [("-10%", False), ("-25%", True), ("off", True)])
def test_a_loss_of_users_too_small_to_prove_still_holds_up_shipping(ratio, fit):
    arms = [{"success": Arm(users, 0.9 * users, 0.9 * users, True)} for users in (2000, 1800)]

    found = weigh(read_guardrails(["success=-0.1", f"sample_ratio={ratio}"]), *arms, (2000, 1800))

    assert not found.is_lopsided
    assert (not found.doubts) == fit


def test_a_step_lasts_its_hours_and_then_the_clock_ramps_it():
    rollout = start(steps=[25, 50], step_users=60)
    serve(rollout, 60)
    assert rollout.percent == 25
    earlier = timezone.now() - timedelta(hours=25)
    Rollout.objects.update(step_began_at=earlier, reviewed_at=earlier)

    tick()
    run_waiting()

    assert Rollout.objects.get().percent == 50


@pytest.mark.parametrize("guardrail", ["success=higher", "thumbs_up=-0.1"])
def test_an_unmet_goal_or_a_named_metric_that_never_comes_keeps_it_from_shipping(guardrail):
    rollout = start(steps=[50], step_hours=0, guardrails=["success=-0.2", guardrail])
    serve(rollout, 300)

    with pytest.raises(BadInput, match=f"Undecided: {guardrail.partition('=')[0]}"):
        steering.ship(rollout.pk, by="lee")
    steering.ship(rollout.pk, override="It is cheaper.", by="lee")

    assert Entry.objects.filter(action="overrode the guardrails").count() == 1


def test_uneven_arms_hold_a_rollout_until_they_even_out():
    rollout = start(steps=[25, 50], step_users=50, step_hours=0)
    rows = {
        arm: [event(rollout, user, arm, success=True) for user in users_in(rollout, arm, 200)]
        for arm in ("control", "candidate")
    }

    report(*rows["control"], *rows["candidate"][:100])
    assert Rollout.objects.get().percent == 25
    assert "is on hold" in Alert.objects.open().get().sentence
    report(*rows["candidate"])

    assert Rollout.objects.get().percent == 50
    assert not Alert.objects.open().exists()


def test_a_move_can_be_undone():
    aliases.move("chat", "next", load_config(), why="Retired.", by="lee")
    assert snapshot_for("ann") == "new-2"

    aliases.move("chat", None, load_config(), why="Too soon.", by="lee")

    assert snapshot_for("ann") == "old-1"


def test_another_snapshot_answering_in_production_alerts_once():
    def answered(by):
        report({"id": by, "alias": "chat", "user": "ann", "snapshot": "old-1", "answered_by": by})

    for snapshot in ("old-1-may", "old-1-may", "old-1-june", "old-1-june", "old-1-may"):
        answered(snapshot)

    assert Alert.objects.get().sentence.startswith("old-1-june has started to answer for “chat”")

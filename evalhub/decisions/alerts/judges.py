"""Whether a judge agrees with people less than it did, over all studies of one rubric version."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from annotation.audit.loading import scores_of
from annotation.studies.models import Study
from evalhub.decisions.alerts import drift
from evalhub.decisions.alerts.models import Alert
from evalhub.decisions.alerts.policy import Policy, load_policy
from evalhub.decisions.alerts.raising import clear_alert, raise_alert
from scoring.jobs.running import Progress
from scoring.ratings.models import Rubric
from scoring.stats.pairs import from_scores, with_people

STUDY_APART = 2**32  # Keeps the codes of different studies' cases apart.


def check_judges(progress: Progress) -> None:
    policy = load_policy()
    by_rubric = defaultdict(list)
    studies = Study.objects.filter(kind=Study.Kind.RATINGS).select_related("population__rubric")
    for study in studies.order_by("pk"):
        by_rubric[study.rubric].append(study)
    for done, (rubric, alike) in enumerate(by_rubric.items()):
        progress(done / len(by_rubric))
        _check(rubric, alike, policy)


def _check(rubric: Rubric, studies: list[Study], policy: Policy) -> None:
    paired: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for study in studies:
        for judge, dimension, columns in _pairs_in(study):
            paired[judge][dimension].append(columns)
    for judge, dimensions in paired.items():
        changes: list[drift.Change] = []
        for name, parts in dimensions.items():
            a, b, case, item, times = map(np.concatenate, zip(*parts, strict=True))
            pairs = from_scores(a, b, case, rubric.spec.scale, item)
            changes += drift.of_kappa(f"kappa on {name}", pairs, times, rubric.spec.weights, policy)
        drifted = [each for each in drift.findings(changes) if each["drifted"]]
        # One alert for each dimension, so that a dismissed one doesn't hide drift on another.
        for change in changes:
            about = [rubric.pk, judge, change.name]
            if found := next((each for each in drifted if each["name"] == change.name), None):
                sentence = f"Judge “{judge}” agrees less with people: {drift.in_words(found)}."
                raise_alert(Alert.Kind.KAPPA, about, sentence, "/audit/", once=True)
            else:
                clear_alert(Alert.Kind.KAPPA, about)


def _pairs_in(study: Study) -> Iterator[tuple[str, str, tuple[Any, ...]]]:
    scores = scores_of(study, times=True)
    if scores.times is None:
        return
    for number, dimension in enumerate(scores.dimensions if scores.judges else ()):
        ratings, times = scores.ratings(number), scores.times[scores.scored(number)]
        for judge in scores.judges:
            if len(pairs := with_people(ratings, scores.rater_number(judge))):
                a, b = pairs.entry_a, pairs.entry_b
                later = np.where(times[a] > times[b], times[a], times[b])
                case = study.pk * STUDY_APART + pairs.case
                columns = ratings.score[a], ratings.score[b], case, ratings.item[a], later
                yield judge, dimension, columns

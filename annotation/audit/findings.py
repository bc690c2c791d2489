"""An audit of every dimension, as the page, the command and the report all show it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from annotation.audit.scores import Scores
from scoring.judges.wording import in_words
from scoring.names import counted, letters_of
from scoring.stats import agreement
from scoring.stats.agreement import DimensionAudit, JudgeAudit, PeopleAudit
from scoring.stats.breakdown import GroupAudit, breakdown, own_model_bias
from scoring.stats.estimates import Estimate, distinct
from scoring.stats.verdicts import Verdict

SHORTEST_NAME = 4  # Shorter names turn up inside others by chance.


@dataclass(frozen=True)
class Row:
    """One dimension, as seen for one judge, or for people alone."""

    number: int
    name: str
    audit: DimensionAudit
    judge: JudgeAudit | None

    @property
    def judge_name(self) -> str | None:
        return self.judge.name if self.judge else None

    @property
    def subject(self) -> JudgeAudit | PeopleAudit:
        return self.judge or self.audit.people


@dataclass(frozen=True)
class Findings:
    scores: Scores
    dimensions: Mapping[str, DimensionAudit]

    def rows(self, judge: str | None) -> list[Row]:
        return [
            Row(
                number=self.scores.dimensions.index(name),
                name=name,
                audit=audit,
                judge=next((each for each in audit.judges if each.name == judge), None),
            )
            for name, audit in self.dimensions.items()
        ]

    def headline(self, judge: str | None) -> str:
        rows = [row for row in self.rows(judge) if row.judge or judge is None]
        if not any(row.subject.agreement.n for row in rows):
            if judge is None:
                return "No output has been rated by two people yet"
            return f"No person has rated an output that judge “{judge}” rated"
        verdicts = [row.subject.decision.verdict for row in rows]
        who = f"Judge “{judge}” agrees with people" if judge else "People agree with each other"
        if set(verdicts) == {Verdict.UNSURE}:
            return f"It is too early to say whether {who[0].lower()}{who[1:]}"
        sentence = f"{who} on {verdicts.count(Verdict.AGREES)} of {counted(len(rows), 'dimension')}"
        unsure = verdicts.count(Verdict.UNSURE)
        return f"{sentence}; {counted(unsure, 'is', 'are')} unsure" if unsure else sentence

    @property
    def points_of_view(self) -> Sequence[str | None]:
        """Each judge's name, or None for people alone when there is no judge."""
        return [*self.scores.judges] or [None]

    @property
    def outputs(self) -> int:
        return distinct(self.scores.item[self.scores.by_people])

    @property
    def cases(self) -> int:
        return distinct(self.scores.case[self.scores.by_people])

    @property
    def notes(self) -> list[str]:
        """What a reader must know before trusting the figures."""
        errors = self.scores.errors.items()
        said = [
            f"“{name}” has {in_words(classes)}; an error is never a score."
            for name, classes in errors
        ]
        return said + self.caveats

    @property
    def caveats(self) -> list[str]:
        notes = list({audit.caveat: None for audit in self.dimensions.values() if audit.caveat})
        notes += [
            f"{name}: {a.dominance.sentence}" for name, a in self.dimensions.items() if a.dominance
        ]
        if left_out := self.scores.left_out:
            parts = [f"{counted(count, 'rating')} {why}" for why, count in sorted(left_out.items())]
            notes.append(f"Left out: {', '.join(parts)}.")
        return [*notes, *self.scores.tuning_notes]


def examine(scores: Scores, *, pairs: bool = False, only: int | None = None) -> Findings:
    rule: dict[str, Any] = {"weights": scores.weights, "threshold": scores.threshold}
    audits = {
        name: agreement.audit(scores.ratings(number), pairs=pairs, **rule)
        for number, name in enumerate(scores.dimensions)
        if only in (None, number)
    }
    return Findings(scores, audits)


@dataclass(frozen=True)
class Slices:
    """Where a judge, or people among themselves, agree less or lean more on one dimension."""

    facets: Mapping[str, Sequence[GroupAudit]]
    own_models: Sequence[str] = ()
    own_bias: Estimate | None = None


def slices(scores: Scores, dimension: int, judge: str | None) -> Slices:
    ratings, scored = scores.ratings(dimension), scores.scored(dimension)
    number = None if judge is None else scores.rater_number(judge)
    facets = {}
    for name, (names, group) in scores.facets.items():
        audits = breakdown(ratings, number, group[scored], weights=scores.weights)
        found = [replace(each, group=names[each.group]) for each in audits if names[each.group]]
        if len(found) > 1:
            facets[name] = found
    if judge is None or "model" not in scores.facets:
        return Slices(facets)
    models = scores.facets["model"].take(scored)
    if not (own := own_models(judge, list(models.present), scores.snapshots.get(judge, ""))):
        return Slices(facets)
    is_own = np.isin(models.names, own)[models.group]
    return Slices(facets, own, own_model_bias(ratings, scores.rater_number(judge), is_own))


def own_models(judge: str, models: Sequence[str], snapshot: str = "") -> list[str]:
    """The rated models that the judge is, by its snapshot; without one, as its name suggests."""
    if snapshot:  # A host may put its vendor before the name.
        own = letters_of(snapshot.rpartition("/")[2])
        return [m for m in models if letters_of(m.partition(" (")[0].rpartition("/")[2]) == own]
    name = letters_of(judge)
    plain = {model: letters_of(model) for model in models if model}
    if same := [model for model in plain if plain[model] == name]:
        return same
    within = [m for m in plain if len(plain[m]) >= SHORTEST_NAME and plain[m] in name]
    if within:
        return [max(within, key=len)]
    return [m for m in plain if len(name) >= SHORTEST_NAME and name in plain[m]]


def as_json(findings: Findings) -> dict[str, Any]:
    dimensions = {}
    for number, (name, audit) in enumerate(findings.dimensions.items()):
        result = dimensions[name] = agreement.as_json(audit)
        result["humans"] |= _slices_json(slices(findings.scores, number, None))
        for judge in audit.judges:
            result["judges"][judge.name] |= _slices_json(
                slices(findings.scores, number, judge.name)
            )
    result = {"dimensions": dimensions, "left_out": dict(sorted(findings.scores.left_out.items()))}
    return result | ({"judge_errors": findings.scores.errors} if findings.scores.errors else {})


def _slices_json(found: Slices) -> dict[str, Any]:
    by = {
        facet: {
            group.group: {"n": group.n, **group.kappa.as_json("kappa")}
            | ({"bias": group.bias.as_json("difference")} if group.bias else {})
            for group in groups
        }
        for facet, groups in found.facets.items()
    }
    if found.own_bias is None:
        return {"by": by}
    own = {"models": list(found.own_models), **found.own_bias.as_json("difference")}
    return {"by": by, "own_model_bias": own}

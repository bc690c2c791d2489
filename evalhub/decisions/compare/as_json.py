"""A comparison as `evalhub compare --json` prints it."""

from dataclasses import asdict
from typing import Any
from weakref import WeakKeyDictionary

from evalhub.decisions.compare.comparison import MOVED_CASES, Comparison, Mean, PairRow, Table
from evalhub.decisions.compare.decision import Decision
from evalhub.decisions.compare.results import Kind
from scoring.stats.bootstrap import DRAWS, SEED
from scoring.stats.comparing import Pair

# Comparisons share the tables that no rating changes, so those are written out once.
_written: WeakKeyDictionary[Table, dict[str, Any]] = WeakKeyDictionary()


def as_json(comparison: Comparison, decision: Decision) -> dict[str, Any]:
    result: dict[str, Any] = {kind.value: {} for kind in Kind}
    for table in comparison.tables:
        if table not in _written:
            _written[table] = _table(comparison, table)
        result[table.metric.kind][table.metric.name] = _written[table]
    counts = ("broken", "cut_off", "errors", "unscored")
    return result | {
        "decision": _decision(decision),
        "provenance": {
            model.name: asdict(model.provenance)
            | {"rubric": model.rated.rubric or None, "missing_cases": len(model.missing)}
            | {count: getattr(model, count) for count in counts}
            for model in comparison.models
        },
        "notes": comparison.notes,
        "bootstrap": {"seed": SEED, "draws": DRAWS},
    }


def without_cases(result: dict[str, Any], names: set[str]) -> dict[str, Any]:
    """A copy that tells of none of these cases. They still count in every figure."""

    def pair(found: dict[str, Any]) -> dict[str, Any]:
        return found | {"moved_most": [m for m in found["moved_most"] if m["case"] not in names]}

    return result | {
        kind.value: {
            name: table | {"pairs": list(map(pair, table["pairs"]))}
            for name, table in result[kind].items()
        }
        for kind in Kind
    }


def _table(comparison: Comparison, table: Table) -> dict[str, Any]:
    by_tag = {
        tag: {
            value: {
                "models": {mean.model.name: _brief_mean(mean) for mean in part.means},
                "pairs": list(map(_brief_pair, part.pairs)),
            }
            for value, part in table.by_tag(tag).items()
        }
        for tag in comparison.tags
    }
    return {
        "finding": table.headline,
        "models": {mean.model.name: _mean(table, mean) for mean in table.means},
        "pairs": [_pair(comparison, row) for row in table.pair_rows],
        "judge_gain": table.gain,
        "by_tag": by_tag,
    }


def _brief_mean(mean: Mean) -> dict[str, Any]:
    return {"n": mean.series.units, **mean.estimate.as_json("mean")}


def _mean(table: Table, mean: Mean) -> dict[str, Any]:
    found: dict[str, Any] = _brief_mean(mean) | {
        "outputs": len(mean.series),
        "rated": mean.rated,
        "broken": mean.broken,
        "drawable": mean.drawable.as_json("mean"),
        "sample_variance": mean.sample_variance,
        "template_variance": table.template_variances.get(mean.model.provenance.snapshot),
    }
    if judged := mean.judged:
        found["people"] = judged.people.as_json("mean")
        found["judge"] = {"name": judged.name, "audit": judged.audit, **judged.raw.as_json("mean")}
        found["judge"] |= {"gain": judged.gain, "worth": judged.worth}
    return found


def _brief_pair(pair: Pair) -> dict[str, Any]:
    return {
        "a": pair.a,
        "b": pair.b,
        "n": pair.difference.units,
        **pair.difference.estimate.as_json("difference"),
        "p": pair.difference.p,
        "p_adjusted": pair.p_adjusted,
        "verdict": pair.verdict,
    }


def _pair(comparison: Comparison, row: PairRow) -> dict[str, Any]:
    found = row.pair.difference
    return _brief_pair(row.pair) | {
        "bootstrap": {
            "interval": found.bootstrap.interval and list(found.bootstrap.interval),
            "p": found.bootstrap_p,
            "p_adjusted": row.bootstrap_adjusted,
        },
        "wilcoxon": {"p": row.wilcoxon, "p_adjusted": row.wilcoxon_adjusted},
        "cases_needed": row.cases_needed,
        "advice": row.advice or None,
        "templates": row.templates,
        "moved_most": [
            {"case": comparison.case_name(code), "a": a, "b": b}
            for code, a, b in found.moved_most(MOVED_CASES)
        ],
    }


def _decision(decision: Decision) -> dict[str, Any]:
    models = {
        option.name: {
            "capability": option.capability.as_json("mean"),
            **{
                spend.key: spend.used.as_json("value")
                | {"budget": spend.budget, "over": spend.over}
                for spend in option.spends
            },
            "within_budget": option.within_budget,
            "beaten_by": option.beaten_by,
        }
        for option in decision.options
    }
    return {"metric": decision.table.metric.name, "finding": decision.headline, "models": models}

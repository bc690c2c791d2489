from typing import Any

from django import forms
from django.db.models import Model, Q, QuerySet

from annotation.studies.lifecycle import MAX_OVERLAP, Plan, default_overlap
from annotation.studies.models import Study
from evalhub.pages.responses import Form
from scoring.names import counted
from scoring.ratings.models import Rater, Rubric
from scoring.ratings.rubrics import default_rubric
from scoring.runs.models import Run


class RunsField(forms.ModelMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def __init__(self, queryset: QuerySet[Run] | None = None, **options: Any) -> None:
        runs = Run.objects.visible() if queryset is None else queryset
        super().__init__(runs.select_related("set_version__eval_set").order_by("-pk"), **options)

    def label_from_instance(self, run: Model) -> str:
        assert isinstance(run, Run)
        origin = run.set_version or run.source
        return f"{run.model} · run {run.pk} · {counted(run.size, 'output')} of {origin}"


def overlap_field() -> forms.IntegerField:
    return forms.IntegerField(
        required=False,
        min_value=1,
        max_value=MAX_OVERLAP,
        help_text="People for each output. Empty means 2, or 1 while you work alone.",
    )


def reviewers_field() -> forms.ModelMultipleChoiceField:
    return forms.ModelMultipleChoiceField(
        Rater.objects.filter(reviews=True).order_by("name"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        label="Who reviews",
        help_text="With nobody ticked, everyone does, newcomers too.",
    )


class PlanForm(Form):
    name = forms.CharField(label="Study", max_length=200, help_text="Reviewers see this name.")
    kind = forms.ChoiceField(choices=Study.Kind.choices, initial=Study.Kind.RATINGS)
    rubric = forms.ModelChoiceField(
        Rubric.objects.filter(inferred=False).order_by("name", "-number"),
        required=False,
        empty_label="The built-in one for these outputs",
    )
    cases = forms.IntegerField(
        label="Cases to review",
        required=False,
        min_value=1,
        help_text="Drawn at random. Empty means all. You can add more later.",
    )
    overlap = overlap_field()

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        default_rubric()  # Stores the built-in ones, so that the list has them.
        self.fields["overlap"].widget.attrs["placeholder"] = default_overlap()

    def plan(self) -> Plan:
        data = self.cleaned_data
        terms: dict[str, Any] = {
            key: data.get(key) for key in ("rubric", "cases", "overlap", "seed")
        }
        return Plan(
            data.get("kind", Study.Kind.RATINGS), reviewers=list(data.get("reviewers", ())), **terms
        )


class NewStudyForm(PlanForm):
    runs = RunsField()
    reviewers = reviewers_field()
    seed = forms.IntegerField(
        required=False,
        min_value=0,
        max_value=2**53,
        help_text="The same seed draws the same sample.",
    )
    field_order = ["name", "runs"]


class SettingsForm(Form):
    overlap = overlap_field()
    reviewers = reviewers_field()
    gold_percent = forms.IntegerField(
        label="Gold rate, in percent",
        min_value=0,
        max_value=50,
        help_text="How often a gold item is dealt, unannounced, while there are any.",
    )
    training_items = forms.IntegerField(
        min_value=0,
        max_value=50,
        help_text="Gold items with feedback that each newcomer to the study starts with.",
    )

    def __init__(self, study: Study, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        # Those deactivated stay on offer, or saving could empty the list and open it to everyone.
        offered = Rater.objects.filter(Q(reviews=True) | Q(pk__in=study.reviewers.all()))
        self.fields["reviewers"].queryset = offered.order_by("name")  # type: ignore[attr-defined]


class ExtendForm(Form):
    cases = forms.IntegerField(label="Cases in the sample", required=False, min_value=1)
    runs = RunsField(label="Add runs", required=False)

    def offer(self, runs: QuerySet[Run]) -> None:
        self.fields["runs"] = RunsField(runs, label="Add runs", required=False)
        if not runs.exists():
            del self.fields["runs"]

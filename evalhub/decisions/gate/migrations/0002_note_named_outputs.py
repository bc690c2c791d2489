"""Note which outputs each stored finding names, so that it can be shown without covered ones."""

import re
from typing import Any

from django.db import migrations

NAMING = [  # A sentence's wording with names, and what stands for it without.
    (r" (?:Look at|It fell most on) (.*?)\.(?=$| [\d,]+ repl)", ""),
    (r"^The regression case (.*) was fixed(?= in the baseline)", "A regression case was fixed"),
    (r"(?<= went unmeasured): (.*)(?=\. Have the candidate's outputs rated\.$)", ""),
]


def note_outputs(apps: Any, editor: Any) -> None:
    outputs = apps.get_model("runs", "Output").objects.order_by("pk")
    for result in apps.get_model("gate", "GateResult").objects.all():
        runs = [result.run_id, *re.findall(r", run (\d{1,9})\)?$", result.baseline)]
        for finding in result.findings:
            for wording, otherwise in NAMING:
                if found := re.search(wording, finding["sentence"]):
                    words = re.sub(r" and [\d,]+ more$", "", found[1]).split(", ")
                    ends = range(len(words) + 1)  # A name may hold a comma too.
                    names = {", ".join(words[start:end]) for end in ends for start in range(end)}
                    named = outputs.filter(run__in=runs, case__name__in=names)
                    finding["outputs"] = list(named.values_list("pk", flat=True))
                    finding["unnamed"] = finding["sentence"].replace(found[0], otherwise)
        result.save(update_fields=["findings"])


class Migration(migrations.Migration):
    dependencies = [("gate", "0001_initial")]

    operations = [migrations.RunPython(note_outputs, migrations.RunPython.noop)]

"""Which model is best for us: means, paired tests and the decision table.

`evalhub.decisions.compare.stored.scores_by_case(run)` gives a run's scores for other features, as
`{metric name: {case id: mean of the case's samples}}`.

`files` and `stored` read models into `results.Results`; all else needs no database.
"""

"""Which model is best for us: means, paired tests and the decision table.

`files` and `stored` read models into `results.Results`; all else needs no database.
"""

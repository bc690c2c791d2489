"""Whether a candidate may ship. `rules.decide` needs no database; `running.gate_run` records."""

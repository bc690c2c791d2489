"""From scores to a decision: compare, gate, rollouts and alerts."""

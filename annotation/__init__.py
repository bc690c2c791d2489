"""What people do: studies, review, the audit and triage."""

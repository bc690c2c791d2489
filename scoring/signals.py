"""How the floors above learn of changes. Each is sent in batches, inside the transaction."""

from django.dispatch import Signal

# failed: dict[output id, dict[check, why]], with all that each of those outputs fails.
outputs_checked = Signal()

# population: Population; item_ids: those whose ratings, or whose need for ratings, changed.
items_rated = Signal()

"""Model judges: their prompts, what they are shown, what they answer, and their check-up."""

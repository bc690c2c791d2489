"""People, their roles and their invitations."""

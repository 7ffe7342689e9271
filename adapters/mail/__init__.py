"""E-mail, for approval links and for groups that are a list of addresses."""

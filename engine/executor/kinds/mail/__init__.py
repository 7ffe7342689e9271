"""What the `smtp` and `imap` kinds of tool are made of."""

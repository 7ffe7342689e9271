"""The classifier, and the readers and writers of money, dates and terms, for any layer."""

"""`errand doctor`: trying everything that Errand depends on, and changing none of it."""

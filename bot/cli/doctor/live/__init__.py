"""`errand doctor --live`: sending one person one of everything, and seeing what comes back."""

"""What Errand itself says to people, and its catalogues of translations."""

"""`errand demo --web`: both emulators as a page, on which one person plays everybody."""

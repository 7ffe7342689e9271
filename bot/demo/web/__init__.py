"""`errand demo --web`: the emulators as a page, on which one person plays everybody."""

"""Times of day: finding them in a sentence, and working out which instants they mean."""

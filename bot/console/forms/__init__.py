"""The page on which a card's form is filled in."""

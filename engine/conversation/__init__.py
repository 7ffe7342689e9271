"""What a message or a click means: a new request, an answer to a card, or something to reply to."""

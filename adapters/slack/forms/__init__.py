"""Forms as modals. Nothing is kept between two payloads: all that is needed travels in the view."""

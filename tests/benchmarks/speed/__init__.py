"""`make bench`: the engine beside its peers, the whole server under load, and a server with much waiting."""

"""Reading a workflow's inputs from what the requester said."""

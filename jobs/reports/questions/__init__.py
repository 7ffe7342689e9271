"""Questions in chat, answered from the measures and dimensions of reports."""

"""Tools that an MCP server offers."""

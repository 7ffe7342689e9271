"""The database: its connections, tables, statements and stored documents."""

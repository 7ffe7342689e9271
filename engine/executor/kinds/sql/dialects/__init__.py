"""What differs between the databases that a SQL tool can use."""

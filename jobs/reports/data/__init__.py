"""A report's rows in a columnar engine, and the arithmetic that is done there."""

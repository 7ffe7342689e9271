"""CSV and XLSX files, as people really save them."""

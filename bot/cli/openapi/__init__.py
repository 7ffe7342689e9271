"""Tool files from an OpenAPI 3.0 or 3.1 document. Nothing that the document names is ever fetched."""

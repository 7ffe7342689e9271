"""An employee's home: starting a request, their own requests, and what waits for them."""

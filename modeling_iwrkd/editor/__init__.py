"""`iwrkd edit`: a server on loopback, and in `page/` what it shows in the browser."""

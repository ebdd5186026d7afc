"""The checks that a security contract is made of: CEL, Python functions and canaries."""

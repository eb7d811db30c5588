"""Tables of tests: reading, describing, screening and simulating them."""

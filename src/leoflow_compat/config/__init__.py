"""What is to be tested: matrix.toml, the lanes, and the cells that they make."""

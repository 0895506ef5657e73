"""Takes cells to their results. `pipeline` lists the stages, and `engine` runs cells at once."""

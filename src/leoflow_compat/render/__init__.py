"""Shows results: in the terminal, as Markdown tables, as a site and as JUnit XML."""

"""Self-contained HTML pages, and the tables and sections that every world's report shares."""

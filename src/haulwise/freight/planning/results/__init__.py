"""A schedule as its readers get it: tables, an answer and a page."""

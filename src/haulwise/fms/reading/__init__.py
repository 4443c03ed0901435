"""Reads a mine's exports: `layouts` knows headings, `columns` settles their roles, and `loads` cleans the rows."""

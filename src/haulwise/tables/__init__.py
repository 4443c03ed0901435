"""Reading and writing users' CSV files and workbooks."""

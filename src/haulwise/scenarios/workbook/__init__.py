"""A scenario as sheets of cells, for a workbook or the workbench's tables. The sheets are derived from its schema."""

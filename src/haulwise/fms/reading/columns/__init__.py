"""Works out which column of an export is which, from its headings and from what it holds."""

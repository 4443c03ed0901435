"""From a posted schedule and the news since, to the week as it stands now."""

"""From a fleet-management system's exports to a tested twin."""

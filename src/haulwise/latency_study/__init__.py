"""The study of what late telemetry costs a mine, and of what rules and learning win back."""

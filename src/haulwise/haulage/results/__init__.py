"""What runs are reported as: KPIs, the answer, charts, events, the replay and its map."""

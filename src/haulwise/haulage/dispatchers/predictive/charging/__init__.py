"""What `depot_choice` weighs: the worth of each level of charge, and when each bay will be free and wanted."""

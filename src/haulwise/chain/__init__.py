"""The ore supply chain: each day, how many tonnes go from mine to pile, process and client."""

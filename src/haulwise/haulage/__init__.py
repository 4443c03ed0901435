"""Open-pit truck haulage."""

import sys

from haulwise.cli import options


def command(scenario: options.Scenario) -> None:
    """Print a scenario, to start your own from."""
    from haulwise.api.catalogue import show

    sys.stdout.buffer.write(show(scenario).encode())  # TOML is UTF-8, whatever the console uses

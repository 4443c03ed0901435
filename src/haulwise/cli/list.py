from haulwise.cli import options, terminal


def command(as_json: options.Json = False) -> None:
    """List the built-in scenarios and policies, and the models of truck and loader."""
    from haulwise.api.catalogue import catalogue
    from haulwise.contract.figures import Grid

    if as_json:
        return terminal.print_json(catalogue())
    for title, entries in catalogue().items():
        rows = [[entry["name"], entry["kind"], entry["summary"]] for entry in entries]
        terminal.print_grid(Grid(title.capitalize(), ["Name", "Kind", "What it is"], rows, labels=3))
    terminal.say("", "A model's figures are typical of its size, and are no maker's.")

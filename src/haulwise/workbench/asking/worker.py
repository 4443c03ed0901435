"""The process that works answers out, so that the page never waits for one and can cancel it at once.

It reads an answer's folder from each line of its input, and prints what becomes of it.
"""

import json
import os
import shutil
import sys
import threading
from contextlib import chdir
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from haulwise.errors import InputError
from haulwise.tables.files import confined_to, discard_drafts
from haulwise.wording import without_options
from haulwise.workbench.asking.answers import INPUTS, PAGE, WORKBOOK, read_answer
from haulwise.workbench.asking.catalogue import FITTING, question_named

NEWS = "\x1e"  # begins a line of JSON, as against whatever else is printed


def main() -> None:
    folders: SimpleQueue[Path] = SimpleQueue()
    _load_the_engine()
    threading.Thread(target=_listen, args=(folders,), daemon=True).start()
    while True:
        folder = folders.get()
        try:
            with chdir(folder / INPUTS), confined_to(folder / INPUTS):
                _tell(status="done", **_work_out(folder))
        except (InputError, OSError) as error:
            _tell(status="failed", text=without_options(str(error).replace(f"{folder / INPUTS}{os.sep}", "")))


def _listen(folders: SimpleQueue[Path]) -> None:
    for line in sys.stdin:
        folders.put(Path(json.loads(line)))
    discard_drafts()
    os._exit(0)  # the workbench has gone, even if it was killed


def _load_the_engine() -> None:
    """Before any thread waits on the input, since on Windows that can hang the loading of a library."""
    import haulwise.api.run
    import haulwise.haulage.world  # noqa: F401


def _work_out(folder: Path) -> dict[str, Any]:
    from haulwise.report.repeat import command_listings

    asked = read_answer(folder)
    question = question_named(asked.kind, asked.question)
    call = question.call(asked.scenario, asked.values)
    result = call.make(lambda share: _tell(share=share))
    result.report(folder / PAGE)
    if question is FITTING:
        shutil.copy2(asked.scenario, folder / WORKBOOK)
    elif call.command == "run":  # a row for each run would be tens of megabytes, and take longer than the runs
        result.write_means(folder / WORKBOOK)
    else:
        result.write(folder / WORKBOOK)
    commands = command_listings([*call.words(), "--report", "answer.html"])
    return {"text": result.answer, "commands": {each.title: each.text for each in commands}}


def _tell(**news: Any) -> None:
    sys.stdout.write(f"\n{NEWS}{json.dumps(news)}\n")
    sys.stdout.flush()


if __name__ == "__main__":
    main()

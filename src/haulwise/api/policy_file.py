"""Where a training keeps its policy, without ever losing the one that was there."""

from pathlib import Path
from tempfile import mkdtemp

from haulwise.errors import InputError
from haulwise.policies.trained import TrainedPolicy
from haulwise.tables.files import keeping_old, names_beside


class PolicyFile:
    """`path` is where the policy is so far: the file that was asked for if it is new, and otherwise one beside it."""

    def __init__(self, wanted: Path) -> None:
        self.wanted = self.path = wanted
        if wanted.exists() and wanted.stat().st_size:
            self.path = next(path for path in names_beside(wanted, "partial") if not path.exists())

    def save_checkpoint(self, policy: TrainedPolicy) -> None:
        policy.save(self.path)

    def save(self, policy: TrainedPolicy, finished: bool) -> None:
        try:
            if finished and self.path != self.wanted:
                with keeping_old():
                    policy.save(self.wanted)
                self.path.unlink(missing_ok=True)
                self.path = self.wanted
            else:
                policy.save(self.path)
        except InputError as error:
            rescued = Path(mkdtemp(prefix="haulwise-"), "policy.json")
            policy.save(rescued)
            raise InputError(f"{error} The policy is in {rescued} instead.") from None

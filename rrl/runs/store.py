"""The folder of a run in training: its lock, its checkpoints, and resuming from them."""

import csv
import io
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rrl.errors import RRLError
from rrl.formats.checkpoint import as_stored, checkpoint_bytes, read_checkpoint
from rrl.formats.folders import commit, finish_commit
from rrl.formats.records import FORMAT, check_format, expecting_fields
from rrl.language import Bias
from rrl.policy import Episode, Policy, folder
from rrl.runs.plan import Plan, fingerprint
from rrl.runs.training import Point, Training
from rrl.world import World


class Store:
    def __init__(self, path: Path, interval: float = 0) -> None:
        finish_commit(path)
        self.path = path
        self._checkpoint = path / folder.CHECKPOINT
        self._interval = interval
        self._due = time.monotonic() + interval
        self._has_world = False
        self.holds_other_run = False
        """If so, that one stays until this one has learned something."""

    def has_checkpoint(self) -> bool:
        return self._checkpoint.exists()

    def begin(self, training: Training, *, overwrite: bool) -> None:
        folder.claim(self.path, overwrite=overwrite)
        self.holds_other_run = folder.holds_run(self.path)
        if not self.holds_other_run:
            self.save(training, self.checkpoint(training), training.policy())

    def save_if_due(self, training: Training) -> None:
        if time.monotonic() >= self._due:
            began = time.monotonic()
            self.save(training, self.checkpoint(training), training.policy())
            now = time.monotonic()
            # Saving never takes more than a tenth of the time.
            self._due = now + max(self._interval, 10 * (now - began))

    def checkpoint(self, training: Training) -> bytes | None:
        """An unbroken run never has a round that Ctrl-C cut short, so that is not kept."""
        if training.budget.cut_short:
            return None
        return checkpoint_bytes({"format": FORMAT} | training.snapshot())

    def save(self, training: Training, checkpoint: bytes | None, policy: Policy) -> None:
        if self.holds_other_run and policy.is_blank:
            return
        curve = io.StringIO()
        csv.writer(curve, lineterminator="\n").writerows([Point._fields, *training.curve])
        files = folder.policy_files(policy) | {folder.CURVE: curve.getvalue()}
        if checkpoint or self.holds_other_run:
            files[folder.CHECKPOINT] = checkpoint
        commit(self.path, files if self._has_world else folder.world_files(training.world) | files)
        self._has_world, self.holds_other_run = True, False

    def resume(self, world: World, asked: dict[str, Any], traces: Sequence[Episode]) -> Training:
        """Rebuild the run. `asked` may change its budget, and must otherwise agree with it."""
        data = self._read(world)
        with expecting_fields(self._checkpoint):
            saved = data["plan"]
            if asked["episodes"] is not None or asked["seconds"] is not None:
                saved |= {"episodes": asked["episodes"], "seconds": asked["seconds"]}
            given = {name: value for name, value in asked.items() if value not in (None, {})}
            plan = Plan.of(world, **saved)
            if given.get("learner", plan.learner) == plan.learner:
                given["settings"] = saved["settings"] | given.get("settings", {})
            new, old = Plan.of(world, **saved | {"settings": {}} | given).to_data(), plan.to_data()
            new["parameters"] = world.domain.changed(world.parameters)
            old["parameters"] = data["parameters"]
            for name in old:
                self._require_same(name, as_stored(new[name]), as_stored(old[name]))
            training = Training(world, plan)
            training.restore(data)
        if traces and list(traces) != training.traces:
            raise RRLError(f"{self.path} cannot be resumed with other guidance than it began with")
        return training

    def _require_same(self, name: str, new: Any, old: Any) -> None:
        if isinstance(new, dict):
            for key in new | old:
                self._require_same(f"{name.removesuffix('s')} {key}", new.get(key), old.get(key))
        elif new != old:
            now, then = ("the default" if value is None else value for value in (new, old))
            raise RRLError(
                f"{self.path} cannot be resumed: its {name} was {then}, and is now {now}"
            )

    def bequeath(self, world: World, asked: dict[str, Any], traces: Sequence[Episode]) -> Training:
        """Start a new run from what this one has learned, by default with the same learner."""
        data = self._read(world)
        with expecting_fields(self._checkpoint):
            learner = data["plan"]["learner"]
            if asked["learner"] not in (None, learner):
                raise RRLError(f"to start from {self.path}, use its learner, which is {learner}")
            training = Training(world, Plan.of(world, **asked | {"learner": learner}), traces)
            defaults = {
                n: world.domain.parameters[n] for n in world.domain.changed(world.parameters)
            }
            before = world.with_parameters(**defaults | data["parameters"])
            if Bias.of(before).roots != Bias.of(world).roots:
                raise RRLError(
                    f"cannot start from {self.path}: under its parameters, "
                    "the world has another root query"
                )
            training.start_from(data)
        return training

    def _read(self, world: World) -> dict[str, Any]:
        data = read_checkpoint(self._checkpoint)
        check_format(self._checkpoint, data)
        with expecting_fields(self._checkpoint):
            changed = data["fingerprint"] != fingerprint(world)
        if changed:
            raise RRLError(
                f"the world has changed since {self.path} was trained; "
                f"to go on, name the copy in {self.path / folder.WORLD}"
            )
        return data

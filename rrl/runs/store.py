"""The folder of a run in training: its lock, its checkpoints, and resuming from them."""

import csv
import io
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rrl.agents import LEARNERS, Learner, learner_class, learner_name
from rrl.errors import RRLError
from rrl.features import Bias
from rrl.formats.checkpoint import as_stored, checkpoint_bytes, read_checkpoint
from rrl.formats.folders import commit, finish_commit
from rrl.formats.records import FORMAT, check_format, expecting_fields
from rrl.formats.upgrades import upgraded_checkpoint
from rrl.policy import Policy, folder
from rrl.runs.config import Config, fingerprint
from rrl.runs.session import Point, Training
from rrl.world import Episode, World
from rrl.world.compiling import source_of
from rrl.world.loading import have_same_origin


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
        files = policy.files() | {folder.CURVE: curve.getvalue()}
        if checkpoint or self.holds_other_run:
            files[folder.CHECKPOINT] = checkpoint
        commit(self.path, files if self._has_world else folder.world_files(training.world) | files)
        self._has_world, self.holds_other_run = True, False

    def resume(self, world: World, asked: dict[str, Any], traces: Sequence[Episode]) -> Training:
        """Rebuild the run. `asked` may change its budget, and must otherwise agree with it."""
        data = self._read(world)
        with expecting_fields(self._checkpoint):
            saved = data["config"] | {"learner": self._learner(data, asked["learner"])}
            if asked["episodes"] is not None or asked["seconds"] is not None:
                saved |= {"episodes": asked["episodes"], "seconds": asked["seconds"]}
            given = {name: value for name, value in asked.items() if value not in (None, {})}
            config = Config.of(world, **saved)
            if given.get("learner", config.learner) == config.learner:
                given["settings"] = saved["settings"] | given.get("settings", {})
            new, old = (
                Config.of(world, **saved | {"settings": {}} | given).to_data(),
                config.to_data(),
            )
            new["parameters"] = world.domain.changed(world.parameters)
            old["parameters"] = data["parameters"]
            for name in old:
                self._require_same(name, as_stored(new[name]), as_stored(old[name]))
            training = Training(world, config, background=data["background"])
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

    def warm_start(
        self, world: World, asked: dict[str, Any], traces: Sequence[Episode]
    ) -> Training:
        """Start a new run from what this one has learned, by default with the same learner."""
        data = self._read(world)
        with expecting_fields(self._checkpoint):
            learner = self._learner(data, asked["learner"])
            if asked["learner"] not in (None, learner):
                raise RRLError(f"to start from {self.path}, use its learner, which is {learner}")
            fixed = {
                n: v
                for n, v in data["config"]["settings"].items()
                if n in learner_class(learner).fixed_settings
            }
            for name, value in fixed.items():
                if asked["settings"].get(name, value) != value:
                    raise RRLError(f"to start from {self.path}, use its {name}, which is {value}")
            asked |= {"learner": learner, "settings": asked["settings"] | fixed}
            training = Training(world, Config.of(world, **asked), traces, data["background"])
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
            training.agent.enter(training.agent.world)
        return training

    def _learner(self, data: dict[str, Any], asked: Learner | None) -> Learner:
        """A checkpoint is data, so it cannot name a class to import: the caller must give it."""
        name: str = data["config"]["learner"]
        if asked and learner_name(asked) == name:
            return asked
        if name not in LEARNERS:
            raise RRLError(f"{self.path} was trained by the class {name}: give it to rrl.train")
        return name

    def _read(self, world: World) -> dict[str, Any]:
        data = read_checkpoint(self._checkpoint)
        check_format(self._checkpoint, data)
        with expecting_fields(self._checkpoint):
            if data["fingerprint"] != fingerprint(world):
                copy = folder.read_run(self.path)[0]
                if data["fingerprint"] != fingerprint(copy) or not have_same_origin(world, copy):
                    cure = f"name the copy in {self.path / folder.WORLD}"
                    if source_of(copy, "gymnasium"):
                        cure = "name the same environment, with the parameters that it was given"
                    raise RRLError(
                        f"the world has changed since {self.path} was trained; to go on, {cure}"
                    )
            return upgraded_checkpoint(data, lambda: folder.read_run(self.path)[1])

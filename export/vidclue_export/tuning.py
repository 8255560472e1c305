"""Finding the fastest way to run a model on this machine, among those that still agree with its original."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from vidclue.catalog import Model
from vidclue.engines.devices import accelerators, installed_backends
from vidclue.engines.session import Sessions
from vidclue.errors import ModelError
from vidclue.profile.runtime import RuntimeSettings
from vidclue.profile.tuning import Choice, Tuning
from vidclue_export.parity import measure, shortfalls

_WORTHWHILE = 0.9
"""A later candidate has to take at most this share of the best time, so that noise does not decide."""


@dataclass(frozen=True, slots=True)
class Trial:
    choice: Choice
    milliseconds: float
    fault: str
    """Why it cannot be used. Empty if it can."""


def candidates(model: Model) -> Iterator[Choice]:
    """Those on the processor come first, starting with the model's own default."""
    checked = [backend for backend in installed_backends() if backend in model.card.measurements]
    backends = sorted(checked, key=model.manifest.backends.index)
    for backend in backends:
        if backend == "openvino":
            from vidclue.engines.session_openvino import has_bf16

            yield Choice(backend=backend, device="cpu", precision="int8")
            yield Choice(backend=backend, device="cpu", precision="bf16" if has_bf16() else "f32")
        else:
            yield Choice(backend=backend, device="cpu")
    for backend in backends:
        yield from (Choice(backend=backend, device=device) for device in accelerators(backend))


def try_choice(model: Model, choice: Choice, threads: int) -> Trial:
    sessions = Sessions(RuntimeSettings(threads=threads), tuning=Tuning(winners={model.card.fingerprint: choice}))
    try:
        measurements = measure(model, sessions)
    except ModelError as error:
        return Trial(choice, 0, str(error))
    # A part that has several metrics repeats its time in each.
    times = {measurement.part: measurement.milliseconds for measurement in measurements}
    return Trial(choice, sum(times.values()), "; ".join(shortfalls(model.manifest, measurements)))


def winner(trials: Sequence[Trial]) -> Trial | None:
    best = None
    for trial in trials:
        if not trial.fault and (best is None or trial.milliseconds < _WORTHWHILE * best.milliseconds):
            best = trial
    return best

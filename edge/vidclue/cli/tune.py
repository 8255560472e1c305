"""`vidclue tune`."""

from contextlib import closing

import click

from vidclue.catalog import Model, find_model
from vidclue.catalog.model import profile_models
from vidclue.cli.model_tables import show_table
from vidclue.cli.options import chosen_profile
from vidclue.cli.printing import show, tell
from vidclue.errors import ModelError
from vidclue.profile import Profile
from vidclue.profile.tuning import Choice, costs_key, load_tuning, save_tuning, tuning_path


@click.command("tune")
@click.argument("names", nargs=-1, metavar="[MODEL]...")
@click.option("--reset", is_flag=True, help="Forget what was found, and go back to the defaults.")
def command(names: tuple[str, ...], reset: bool) -> None:
    """Find the fastest settings for this machine, and save them. Run it while the machine is idle.

    Each model is timed on every backend, device and precision here, and the fastest that still agrees with the
    original wins. Without names, it tunes the profile's models, then measures the costs that the planner starts from.
    """
    if reset:
        tuning_path().unlink(missing_ok=True)
        tell("The tuned settings are forgotten.")
        return
    profile = chosen_profile()
    for model in [find_model(name) for name in names or profile_models(profile).values()]:
        _tune(model, profile.runtime.threads)
    if not names:
        _measure_costs(profile)
    tell(f"Saved in {tuning_path()}")


def _tune(model: Model, threads: int) -> None:
    from vidclue_export.tuning import candidates, try_choice, winner

    if not (choices := list(candidates(model))):
        return
    tell(f"Timing {model.name}...")
    trials = [try_choice(model, choice, threads) for choice in choices]
    best = winner(trials)
    rows = [
        (f"{'*' if trial is best else ' '} {_label(trial.choice)}", f"{trial.milliseconds:,.1f} ms", trial.fault)
        for trial in trials
    ]
    show_table((model.name, "Time", ""), rows)
    if best is None:
        raise ModelError(f"{model.name} does not agree with its original on this machine. Export it with more bits.")
    tuning = load_tuning()
    save_tuning(tuning.model_copy(update={"winners": tuning.winners | {model.card.fingerprint: best.choice}}))


def _label(choice: Choice) -> str:
    return f"{choice.backend} {choice.device} {choice.precision}".removesuffix(" auto")


def _measure_costs(profile: Profile) -> None:
    from vidclue.answering.costs import measure_costs
    from vidclue.engines import Engines

    tell("Timing the planner's actions...")
    with closing(Engines(profile)) as engines:
        costs = measure_costs(engines)
    show("Seconds: " + ", ".join(f"{action} {seconds:.3g}" for action, seconds in costs))
    tuning = load_tuning()
    save_tuning(tuning.model_copy(update={"costs": tuning.costs | {costs_key(profile.models): costs}}))

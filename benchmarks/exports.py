"""Print the table of docs/models.md from the cards of the installed models. Run `vidclue models pull NAME...` first."""

from vidclue.catalog import Model, find_model, installed_names, known_manifests


def rows(model: Model) -> list[str]:
    """One for each part. The first backend's figures come first, and the second's follow after a slash."""
    backends = model.card.measurements
    lines: list[str] = []
    for same_part in zip(*backends.values(), strict=True):
        first = same_part[0]
        times = " / ".join(f"{measured.milliseconds:,.{int(measured.milliseconds < 20)}f}" for measured in same_part)
        values = " / ".join(f"{measured.value:.3f}" for measured in same_part)
        head = ["", "", ""] if lines else [f"`{model.name}`", str(model.manifest.bits), f"{model.card.size / 1e6:,.0f}"]
        cells = [*head, first.part, f"{times} a {first.per}", f"{first.metric.replace('_', ' ')} {values}"]
        lines.append(f"| {' | '.join(cells)} |")
    return lines


def main() -> None:
    models = [find_model(name) for name in installed_names() if name in known_manifests()]
    print("| Model | Bits | MB | Part | Milliseconds | Against the original |\n|---|--:|--:|---|---|---|")
    for model in sorted(models, key=lambda model: model.manifest.role):
        print(*rows(model), sep="\n")


if __name__ == "__main__":
    main()

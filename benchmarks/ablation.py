"""Turn each part of the method off in turn, and print a Markdown table of accuracy and seconds.

    python benchmarks/ablation.py DATA [--every N] [VARIANT...]

DATA holds lecture, hops and reel, each as NAME.mp4 and NAME.jsonl. They are indexed once, into .cache/ablation.
"""

import argparse
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from vidclue import Library
from vidclue.evaluation.questions import read_questions
from vidclue.evaluation.scoring import Mark, tallies
from vidclue.records import Route

SUITES = ("lecture", "hops", "reel")
INDEX = Path(".cache/ablation")


@dataclass(frozen=True)
class Variant:
    off: tuple[str, ...] = ()
    route: Route | None = None
    budget: float = 10


VARIANTS = {
    "everything": Variant(),
    "even frames only": Variant(("retrieval", "text", "timeline")),
    "retrieval only": Variant(("facets", "loop", "diffusion", "graph", "timeline")),
    "no diffusion": Variant(("diffusion",)),
    "no facets": Variant(("facets",)),
    "no loop": Variant(("loop",)),
    "no text": Variant(("text",)),
    "no graph": Variant(("graph",)),
    "no timeline": Variant(("timeline",)),
    "route direct": Variant(route="direct"),
    "route retrieve": Variant(route="retrieve"),
    "route graph": Variant(route="graph"),
    "budget 2 s": Variant(budget=2),
    "budget 30 s": Variant(budget=30),
}


def row(name: str, data: Path, every: int) -> str:
    variant, cells, marks = VARIANTS[name], [name], []
    # Each variant gets its own copy, so that none profits from the captions that another made.
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(INDEX, Path(scratch, "library"))
        with Library(folder, overrides=[f"method.{part}=false" for part in variant.off]) as library:
            library.warm()
            for suite in SUITES:
                video, budget, route = data / f"{suite}.mp4", variant.budget, variant.route
                questions = read_questions(data / f"{suite}.jsonl")[::every]
                own = [
                    Mark(q, library.ask(q.text, video, options=q.options, budget=budget, route=route))
                    for q in questions
                ]
                total = tallies(own)[-1]
                cells.append(f"{total.right:.0f} / {total.cited:.0f}")
                marks += own
    seconds = [mark.answer.seconds for mark in marks]
    cells += [f"{mean(seconds):.2f}", f"{100 * mean(taken <= variant.budget for taken in seconds):.0f}"]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("variants", nargs="*", help=f"any of: {', '.join(VARIANTS)}")
    parser.add_argument("--every", type=int, default=1, help="ask only every Nth question")
    arguments = parser.parse_intermixed_args()
    with Library(INDEX) as library:
        library.index(*(arguments.data / f"{suite}.mp4" for suite in SUITES))
    print(f"| Variant | {' | '.join(f'{suite}: % right / cited' for suite in SUITES)} | Mean s | % within budget |")
    print("|---" * (len(SUITES) + 3) + "|")
    for name in arguments.variants or VARIANTS:
        print(row(name, arguments.data, arguments.every), flush=True)


if __name__ == "__main__":
    main()

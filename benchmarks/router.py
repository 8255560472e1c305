"""The router's accuracy and speed on questions that it was not trained on."""

import json
import time
from pathlib import Path
from statistics import mean

from vidclue.answering.router import classifier, read_examples, route


def main() -> None:
    examples = read_examples(Path(__file__).with_name("router_questions.txt").read_text("utf-8"))
    classifier()
    began = time.perf_counter()
    pairs = [(route(question), truth) for question, truth in examples.items()]
    figures = {
        "questions": len(pairs),
        "ms_per_question": round(1000 * (time.perf_counter() - began) / len(pairs), 2),
        "route_right": round(100 * mean(got.route == truth.route for got, truth in pairs)),
        "seen_or_told_right": round(100 * mean(got.seen == truth.seen for got, truth in pairs)),
        "wrongly_sent_to_direct": sum(got.route == "direct" != truth.route for got, truth in pairs),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()

from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from vidclue.indexing.parts import LONGEST_PART, join, plan
from vidclue.records import Findings, Gap, ScreenText


@settings(derandomize=True, deadline=None, database=None)
@given(st.floats(0.01, 48 * 3600))
def test_parts_tile_the_recording_evenly(duration):
    spans = plan(duration)

    assert (spans[0].start, spans[-1].end) == (0, duration)
    assert all(before.end == after.start for before, after in pairwise(spans))
    assert max(span.seconds for span in spans) <= min(LONGEST_PART, *(span.seconds for span in spans)) + 1.5


def test_what_crosses_an_edge_becomes_one_record():
    first = Findings(
        (), (ScreenText(0, 5, "A"), ScreenText(5, 10, "B")), (), (Gap(8, 10, "speech", "damaged"),), ("n",)
    )
    second = Findings(
        (), (ScreenText(10, 15, "B"), ScreenText(15, 20, "A")), (), (Gap(10, 12, "speech", "damaged"),), ("n",)
    )

    assert join([second, first]) == Findings(
        screen_texts=(ScreenText(0, 5, "A"), ScreenText(5, 15, "B"), ScreenText(15, 20, "A")),
        gaps=(Gap(8, 12, "speech", "damaged"),),
        notes=("n",),
    )

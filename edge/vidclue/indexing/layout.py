"""Lines of text, as they lie on the screen, put together into blocks in reading order."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from vidclue.engines.ocr import Box

_BULLET = re.compile(r"[•·●○◦▪■□►▸➢‣]\s*|[-–*]\s+")
_NUMBERED = re.compile(r"\(?(\d{1,2}|[a-z])[.)]\s")
# Scripts that are written without spaces: Chinese and Japanese, with their punctuation.
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_SIMILAR_SIZE = 1.35
_SHORTEST_WRAPPED_ROW = 12


@dataclass(frozen=True, slots=True)
class Line:
    box: Box
    text: str


def arrange(lines: Sequence[Line]) -> str:
    """One block to a line, the title first."""
    rows = _rows(lines)
    blocks: list[list[Line]] = []
    for row in rows:
        above = next((block for block in reversed(blocks) if _wraps_onto(block[-1], row, rows)), None)
        if above:
            above.append(row)
        else:
            blocks.append([row])
    return "\n".join(_text(block) for block in _title_first(blocks))


def _rows(lines: Sequence[Line]) -> list[Line]:
    """Pieces of one row joined, from the top down, and from the left among rows that are level."""
    bands: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.box.y):
        if bands and line.box.y - bands[-1][0].box.y < 0.5 * min(line.box.height, bands[-1][0].box.height):
            bands[-1].append(line)
        else:
            bands.append([line])
    rows: list[Line] = []
    for band in bands:
        first, *others = sorted(band, key=lambda line: line.box.x)
        rows.append(first)
        for line in others:
            last, box = rows[-1].box, line.box
            if box.left - last.right < 0.6 * box.height:
                right = max(last.right, box.right)
                both = Box((last.left + right) / 2, last.y, right - last.left, max(last.height, box.height))
                rows[-1] = Line(both, _join(rows[-1].text, line.text))
            else:
                rows.append(line)
    return rows


def _wraps_onto(upper: Line, lower: Line, rows: Sequence[Line]) -> bool:
    """Whether `lower` carries on the text of `upper`."""
    a, b = upper.box, lower.box
    height = min(a.height, b.height)
    follows = 0.5 * height < b.y - a.y < 1.55 * max(a.height, b.height)
    is_aligned = -3 * height < b.left - a.left < 2 * height or abs(a.x - b.x) < height
    starts_item = _BULLET.match(lower.text) or (_NUMBERED.match(lower.text) and not upper.text.endswith(","))
    if not (follows and is_aligned) or starts_item:
        return False
    if max(a.height, b.height) > _SIMILAR_SIZE * height and not lower.text[0].islower():
        return False
    if a.width < _SHORTEST_WRAPPED_ROW * height / 2:
        return False
    # A row is wrapped because the next word did not fit, so it reaches about as far as any row of its column.
    column = max(row.box.width for row in rows if abs(row.box.left - a.left) < 2 * height or row is lower)
    next_word = b.width * (len(lower.text.split()[0]) + 1) / len(lower.text)
    return lower.text[0].islower() or a.width + next_word > 0.8 * column


def _title_first(blocks: list[list[Line]]) -> list[list[Line]]:
    """A slide may have a small header or logo above its title."""
    if not blocks:
        return blocks
    title = max(blocks[:3], key=lambda block: block[0].box.height)
    if title[0].box.height > _SIMILAR_SIZE * blocks[0][0].box.height:
        return [title, *(block for block in blocks if block is not title)]
    return blocks


def _text(block: list[Line]) -> str:
    text = block[0].text
    for row in block[1:]:
        text = text + row.text if re.search(r"\w-$", text) else _join(text, row.text)
    bullet = _BULLET.match(text)
    return text[bullet.end() :] if bullet else text


def _join(first: str, second: str) -> str:
    return first + ("" if _UNSPACED.match(first[-1]) and _UNSPACED.match(second) else " ") + second

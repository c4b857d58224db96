"""Divides a model's inputs into those that a search uses, and those that are held back to check its result."""

from __future__ import annotations

import hashlib
from typing import Any, Dict, Iterator, List

from npuwb_base import np, tf
from npuwb_model import Model

Feed = Dict[str, Any]
Feeds = List[Feed]

HELD_BACK_ONE_IN = 4


def rows_of(feed: Feed) -> int:
    return next((len(array) for array in feed.values() if np.ndim(array)), 1)


def _digest(feed: Feed) -> bytes:
    digest = hashlib.sha256()
    for array in map(np.asarray, feed.values()):
        digest.update(repr(array.tolist()).encode() if array.dtype == object else array.tobytes())
    return digest.digest()


def has_free_rows(model: Model) -> bool:
    """Every input has the same number of rows, and the graph does not fix that number."""
    shapes = {
        node.name + ":0": tf.TensorShape(node.attr["shape"].shape)
        for node in model.graph_def.node
        if node.op.startswith("Placeholder") and "shape" in node.attr
    }
    fixed = {tensor for tensor, shape in shapes.items() if shape.dims and shape.as_list()[0] is not None}
    return all(
        len(array) == rows_of(feed) and tensor not in fixed
        for feed in model.feeds
        for tensor, array in feed.items()
        if np.ndim(array)
    )


def with_rows(feed: Feed, rows: Any) -> Feed:
    return {tensor: array[rows] if np.ndim(array) else array for tensor, array in feed.items()}


class Inputs:
    """A sample is a row or, for a model whose rows cannot be taken apart, a whole batch."""

    def __init__(self, feeds: Feeds, by_rows: bool) -> None:
        self.all = feeds
        self.by_rows = by_rows
        self.row_count = sum(map(rows_of, feeds))
        self.count = self.row_count if by_rows else len(feeds)
        # A repeated sample, such as one that fills a batch, checks nothing. So all copies of a sample are held back
        # together.
        copies: dict[bytes, list[int]] = {}
        for number, sample in enumerate(self._samples()):
            copies.setdefault(_digest(sample), []).append(number)
        distinct = list(copies.values())
        # Spread over all of them, since inputs are often sorted by class.
        self._held = distinct[HELD_BACK_ONE_IN - 1 :: HELD_BACK_ONE_IN] or distinct[1:][-1:]

    def _samples(self) -> Iterator[Feed]:
        for feed in self.all:
            yield from (with_rows(feed, [row]) for row in range(rows_of(feed))) if self.by_rows else [feed]

    @property
    def held_back(self) -> list[int]:
        return [number for numbers in self._held for number in numbers]

    def use_more(self) -> None:
        self._held = self._held[1::2]

    def use_all(self) -> None:
        self._held = []

    def used(self) -> list[int]:
        return sorted(set(range(self.count)).difference(self.held_back))

    def select(self, samples: list[int]) -> tuple[Feeds, list[int]]:
        """The batches with these samples, and the numbers of their rows among all rows."""
        chosen = set(samples)
        feeds, numbers, start = [], [], 0
        for number, feed in enumerate(self.all):
            rows = [row for row in range(rows_of(feed)) if (start + row if self.by_rows else number) in chosen]
            if rows:
                feeds.append(with_rows(feed, rows) if self.by_rows else feed)
                numbers += [start + row for row in rows]
            start += rows_of(feed)
        return feeds, numbers

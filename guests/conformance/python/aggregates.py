from collections.abc import Iterator

from wasmudf.guest import Column, export


@export
def mean(v: Column[float]) -> float | None:
    """The mean of the values that are not null, or null if there are none."""
    count = len(v) - v.null_count
    return sum(v.non_null()) / count if count else None


@export
def median(v: Column[float]) -> float | None:
    """The middle of the values that are not null, or null if there are none."""
    values = sorted(v.non_null())
    middle, odd = divmod(len(values), 2)
    if not values:
        return None
    return values[middle] if odd else (values[middle - 1] + values[middle]) / 2


@export
def total(v: Iterator[Column[int]]) -> int:
    """The sum of the values that are not null."""
    return sum(sum(batch.non_null()) for batch in v)


@export
def first(v: Iterator[int | None]) -> int | None:
    """The value of the first row."""
    return next(v, None)


@export(args=["v", "w"])
def weighted_mean(batches: Iterator[tuple[Column[float], Column[float]]]) -> float:
    """The mean of v, weighted by w, over the rows that have both. It is 0 unless the weights add up to more than 0."""
    weighted = weight = 0.0
    for columns in batches:
        for v, w in zip(*columns):
            if v is not None and w is not None:
                weighted += v * w
                weight += w
    return weighted / weight if weight > 0 else 0.0

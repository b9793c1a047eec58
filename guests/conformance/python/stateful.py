from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from wasmudf.guest import Context, ListState, MapState, ValueState, export


@dataclass
class Empty:
    pass


@dataclass
class Opening:
    count: int


@dataclass
class UserCount:
    user: str
    count: int


@export
class RunningCount:
    """Counts each user's rows over all runs."""

    count = ValueState[int]()

    def initial_state(self, ctx: Context, user: str, row: Opening) -> None:
        self.count.set(self.count.get(0) + row.count)

    def rows(self, ctx: Context, user: str, rows: Iterator[Empty]) -> Iterator[UserCount]:
        count = self.count.get(0) + sum(1 for _ in rows)
        self.count.set(count)
        yield UserCount(user, count)


@dataclass
class View:
    page: str


@dataclass
class PageCount:
    user: str
    pages: int
    top_visits: int


@export
class DistinctPages:
    """Counts each user's visits to each page."""

    visits = MapState[str, int]()

    def rows(self, ctx: Context, user: str, rows: Iterator[View]) -> list[PageCount]:
        for row in rows:
            self.visits[row.page] = self.visits.get(row.page, 0) + 1
        counts = list(self.visits.values())
        return [PageCount(user, len(counts), max(counts))]


@dataclass
class Event:
    ts: datetime


@dataclass
class Session:
    user: str
    start: datetime
    end: datetime
    events: int


@export
class Sessionize:
    """Gathers a user's events until 30 seconds pass without one."""

    times = ListState[datetime]()

    def rows(self, ctx: Context, user: str, rows: Iterator[Event]) -> None:
        self.times.extend(row.ts for row in rows)
        for at in ctx.timers():
            ctx.delete_timer(at)
        ctx.set_timer(max(self.times) + timedelta(seconds=30))

    def timer(self, ctx: Context, user: str, at: datetime) -> Iterator[Session]:
        times = list(self.times)
        self.times.clear()
        yield Session(user, min(times), max(times), len(times))


@export
class RecentCount:
    """Counts each user's rows of the last minute."""

    recent = ListState[Empty](ttl=timedelta(seconds=60))

    def rows(self, ctx: Context, user: str, rows: Iterator[Empty]) -> list[UserCount]:
        self.recent.extend(rows)
        return [UserCount(user, sum(1 for _ in self.recent))]

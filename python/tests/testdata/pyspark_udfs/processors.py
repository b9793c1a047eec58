"""Stateful processors. Each takes rows of user, ts, page and cents, by user."""

from pyspark.sql import Row
from pyspark.sql.streaming import StatefulProcessor, StatefulProcessorHandle
from pyspark.sql.types import LongType, StructField, StructType


class Visits(StatefulProcessor):
    OUTPUT = "user string, n long, last_hour int"

    def init(self, handle: StatefulProcessorHandle) -> None:
        self.count = handle.getValueState("count", StructType([StructField("n", LongType(), True)]))

    def handleInputRows(self, key, rows, timerValues):
        times = [row.ts for row in rows]
        n = (self.count.get()[0] if self.count.exists() else 0) + len(times)
        self.count.update((n,))
        yield Row(user=key[0], n=n, last_hour=max(times).hour)

    def close(self) -> None:
        pass


class Sessions(StatefulProcessor):
    """A session ends after a minute without a row."""

    OUTPUT = "user string, pages array<string>, ended long"

    def init(self, handle):
        self.handle = handle
        self.views = handle.getListState("views", "at long, page string")

    def handleInputRows(self, key, rows, timerValues):
        for row in rows:
            self.views.appendValue((int(row.ts.timestamp() * 1000), row.page))
        for timer in list(self.handle.listTimers()):
            self.handle.deleteTimer(timer)
        self.handle.registerTimer(max(at for at, _ in self.views.get()) + 60_000)
        return iter([])

    def handleExpiredTimer(self, key, timerValues, expiredTimerInfo):
        pages = [page for _, page in sorted(self.views.get(), key=lambda view: view[0])]
        self.views.clear()
        yield Row(user=key[0], pages=pages, ended=expiredTimerInfo.getExpiryTimeInMs())


class PageCounts(StatefulProcessor):
    OUTPUT = "user string, counts map<string,int>"

    def init(self, handle):
        self.counts = handle.getMapState("counts", "page string", "n int")

    def handleInputRows(self, key, rows, timerValues):
        for row in sorted(rows, key=lambda row: row.ts):
            page = (row["page"] or "none",)
            if row.page == "logout":
                self.counts.removeKey(("cart",))
            else:
                self.counts.updateValue(
                    page, (self.counts.getValue(page)[0] + 1 if self.counts.containsKey(page) else 1,)
                )
        yield Row(counts={page[0]: n[0] for page, n in self.counts.iterator()}, user=key[0])


class Balance(StatefulProcessor):
    """It starts from rows of user and opening."""

    OUTPUT = "user string, cents long"

    def init(self, handle):
        self.balance = handle.getValueState("balance", "cents long")

    def handleInitialState(self, key, initialState, timerValues):
        self.balance.update((initialState.opening,))

    def handleInputRows(self, key, rows, timerValues):
        (cents,) = self.balance.get() or (0,)
        cents += sum(row.cents or 0 for row in rows)
        self.balance.update((cents,))
        return iter([Row(user=key[0], cents=cents)])


class FirstSeen(StatefulProcessor):
    """It drops a page that the user has seen within the hour."""

    OUTPUT = "user string, ts timestamp, page string, cents long"

    def init(self, handle):
        self.seen = handle.getMapState("seen", "page string", "seen boolean", ttlDurationMs=3_600_000)

    def handleInputRows(self, key, rows, timerValues):
        for row in sorted(rows, key=lambda row: row.ts):
            if row.page and not self.seen.containsKey((row.page,)):
                self.seen.updateValue((row.page,), (True,))
                yield row

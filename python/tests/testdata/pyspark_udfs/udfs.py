"""Functions as PySpark's users write them. Only this file is not also run by PySpark itself."""

from processors import Balance, FirstSeen, PageCounts, Sessions, Visits
from scalars import *
from tables import *

from wasmudf.guest import export

visits = export(Visits(), key="user string", returns=Visits.OUTPUT)
sessions = export(Sessions(), key="user string", returns=Sessions.OUTPUT)
page_counts = export(PageCounts(), key="user string", returns=PageCounts.OUTPUT)
balance = export(Balance(), key="user string", returns=Balance.OUTPUT)
first_seen = export(FirstSeen(), key="user string", returns=FirstSeen.OUTPUT)

use wasmudf::{Context, Duration, List, Map, Row, State, Text, Timestamp, Value, export};

#[derive(Default, State)]
struct RunningCount {
    count: Value<i64>,
}

#[derive(Row)]
struct Count {
    count: i64,
}

#[derive(Row)]
struct UserCount<'a> {
    user: &'a str,
    count: i64,
}

/// Counts each user's rows over all runs.
#[export]
impl RunningCount {
    fn initial_state(&mut self, _: &Context, _: &str, row: Count) {
        self.count.set(self.count.get().unwrap_or(0) + row.count);
    }

    fn rows<'a>(&mut self, _: &Context, user: &'a str, rows: impl Iterator<Item = ()>) -> UserCount<'a> {
        let count = self.count.get().unwrap_or(0) + rows.count() as i64;
        self.count.set(count);
        UserCount { user, count }
    }
}

#[derive(Default, State)]
struct DistinctPages {
    visits: Map<Text, i64>,
}

#[derive(Row)]
struct Visit {
    page: Text,
}

#[derive(Row)]
struct PageCount<'a> {
    user: &'a str,
    pages: i64,
    top_visits: i64,
}

/// Counts each user's visits to each page.
#[export]
impl DistinctPages {
    fn rows<'a>(&mut self, _: &Context, user: &'a str, rows: impl Iterator<Item = Visit>) -> PageCount<'a> {
        for Visit { page } in rows {
            self.visits.insert(&page, self.visits.get(&page).unwrap_or(0) + 1);
        }
        let (pages, top_visits) = self.visits.values().fold((0, 0), |(pages, top), n| (pages + 1, n.max(top)));
        PageCount { user, pages, top_visits }
    }
}

#[derive(Default, State)]
struct Sessionize {
    times: List<Timestamp>,
}

#[derive(Row)]
struct Event {
    ts: Timestamp,
}

#[derive(Row)]
struct Session<'a> {
    user: &'a str,
    start: Timestamp,
    end: Timestamp,
    events: i64,
}

/// Gathers a user's events until 30 seconds pass without one.
#[export]
impl Sessionize {
    fn rows(&mut self, ctx: &Context, user: &str, rows: impl Iterator<Item = Event>) {
        rows.for_each(|row| self.times.push(row.ts));
        ctx.timers().for_each(|at| ctx.delete_timer(at));
        if let Some(session) = self.session(user) {
            ctx.set_timer(session.end + Duration::from_secs(30));
        }
    }

    fn timer<'a>(&mut self, _: &Context, user: &'a str, _: Timestamp) -> Option<Session<'a>> {
        let session = self.session(user);
        self.times.clear();
        session
    }

    fn session<'a>(&self, user: &'a str) -> Option<Session<'a>> {
        let sessions = self.times.iter().map(|at| Session { user, start: at, end: at, events: 1 });
        sessions.reduce(|a, b| Session {
            user,
            start: a.start.min(b.start),
            end: a.end.max(b.end),
            events: a.events + 1,
        })
    }
}

#[derive(Default, State)]
struct RecentCount {
    #[wasmudf(ttl = "60s")]
    recent: List<()>,
}

/// Counts each user's rows of the last minute.
#[export]
impl RecentCount {
    fn rows<'a>(&mut self, _: &Context, user: &'a str, rows: impl Iterator<Item = ()>) -> UserCount<'a> {
        rows.for_each(|row| self.recent.push(row));
        UserCount { user, count: self.recent.iter().count() as i64 }
    }
}

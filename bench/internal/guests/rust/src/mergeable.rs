use wasmudf::{Row, export};

#[derive(Default, Row)]
struct MergedTotal {
    sum: i64,
}

/// The sum of the values.
#[export]
impl MergedTotal {
    fn add(&mut self, v: i64) {
        self.sum += v;
    }

    fn merge(&mut self, later: Self) {
        self.add(later.sum);
    }

    fn result(&self) -> i64 {
        self.sum
    }
}

#[derive(Default, Row)]
struct MergedWeightedMean {
    sum: f64,
    weight: f64,
}

/// The mean of v, weighted by w.
#[export]
impl MergedWeightedMean {
    fn add(&mut self, v: f64, w: f64) {
        self.merge(Self { sum: v * w, weight: w });
    }

    fn merge(&mut self, later: Self) {
        self.sum += later.sum;
        self.weight += later.weight;
    }

    fn result(&self) -> f64 {
        self.sum / self.weight
    }
}

package udfs

// MergedTotal is Total as a mergeable aggregate.
//
//wasmudf:export
type MergedTotal struct{ Sum int64 }

// Add adds a value.
func (t *MergedTotal) Add(v int64) { t.Sum += v }

// Merge adds the later rows' sum.
func (t *MergedTotal) Merge(later MergedTotal) { t.Sum += later.Sum }

// Result is the sum.
func (t *MergedTotal) Result() int64 { return t.Sum }

// MergedWeightedMean is WeightedMean as a mergeable aggregate.
//
//wasmudf:export
type MergedWeightedMean struct{ Sum, Weight float64 }

// Add adds a value with its weight.
func (m *MergedWeightedMean) Add(v, w float64) {
	m.Sum += v * w
	m.Weight += w
}

// Merge adds the later rows' sums.
func (m *MergedWeightedMean) Merge(later MergedWeightedMean) {
	m.Sum += later.Sum
	m.Weight += later.Weight
}

// Result is the mean.
func (m *MergedWeightedMean) Result() float64 { return m.Sum / m.Weight }

package udftest_test

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/wasmudf/wasmudf/guests/go/udf"
	"github.com/wasmudf/wasmudf/guests/go/udftest"
)

var (
	guest = udftest.Dir("../../conformance/go")
	noon  = time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "udftest-")
	if err == nil {
		build := exec.Command("go", "build", "-o", dir, "../../../cmd/wasmudf")
		build.Stderr = os.Stderr
		err = build.Run()
	}
	if err == nil {
		err = os.Setenv("WASMUDF", filepath.Join(dir, "wasmudf"))
	}
	status := 1
	if err == nil {
		status = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

func check[Out, In any](t *testing.T, call string, rows []In, want []Out, options ...udftest.Option) {
	t.Helper()
	got, err := udftest.Run[Out](t, call, rows, append(options, guest)...)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s gave\n%+v, %v; want\n%+v", call, got, err, want)
	}
}

type (
	embedded struct{ UserID int }
	stamp    time.Time
	point    struct {
		X    float32
		Name *string
	}
	everything struct {
		embedded
		Skipped      int `udf:"-"`
		On           bool
		Small        int8
		Signed       int64
		Unsigned     uint64
		Float        float64
		Number, When string
		Bytes        []byte
		Hash         [3]byte
		At           time.Time
		Exact        stamp     `udf:"exact_at,unit=ns"`
		Wall         time.Time `udf:",zoneless,unit=s"`
		Day          udf.Date
		Clock        udf.TimeOfDay
		Took         time.Duration
		Span         udf.Interval
		Months       udf.Interval `udf:",unit=month"`
		Days         udf.Interval `udf:",unit=ms"`
		Price        udf.Decimal  `udf:",scale=2"`
		Wide         [32]byte     `udf:",scale=1"`
		Nothing      udf.Null
		Where        *point
		Grid         [][2]*int16
		ByName       map[string][]byte
		ByDay        map[udf.Date]*point
	}
)

func TestValuesSurvive(t *testing.T) {
	rows := []everything{{
		embedded: embedded{7}, On: true, Small: -8, Signed: math.MinInt64 + 1, Unsigned: math.MaxUint64, Float: math.Inf(-1),
		Number: "1.0", When: "2024-03-01T12:00", Bytes: []byte{0, 255}, Hash: [3]byte{1, 2, 3},
		At: noon.Add(time.Microsecond), Exact: stamp(noon.Add(1)), Wall: noon, Day: -1, Clock: udf.TimeOfDay(time.Hour + 1), Took: -time.Second,
		Span: udf.Interval{Months: -1, Days: 2, Time: 3}, Months: udf.Interval{Months: 4}, Days: udf.Interval{Days: 5, Time: time.Second},
		Price: udf.NewDecimal(-150, 2), Wide: [32]byte{1, 30: 2}, Where: &point{0.1, new("é\n\"")}, Grid: [][2]*int16{{nil, new(int16(4))}},
		ByName: map[string][]byte{"a": {1}, "": nil}, ByDay: map[udf.Date]*point{1: nil, 2: {X: 1}},
	}, {
		Number: "2", When: "2024-03-01T12:01", Exact: stamp(noon), Price: udf.NewDecimal(0, 2),
	}}
	check(t, "identity()", rows, rows)
	check(t, "identity()", rows[:0], []everything(nil))
	check(t, "identity()", []udf.Decimal{udf.NewDecimal(1, 0), udf.NewDecimal(25, 1)}, []udf.Decimal{udf.NewDecimal(10, 1), udf.NewDecimal(25, 1)})

	got, err := udftest.Run[float64](t, "add(value, 1)", []float64{math.NaN()}, guest)
	if err != nil || len(got) != 1 || !math.IsNaN(got[0]) {
		t.Errorf("got %v, %v; want NaN", got, err)
	}
}

func TestEvalTypes(t *testing.T) {
	type reading struct {
		ID int64
		V  float64
	}
	type word struct {
		Value, Word string
	}
	type balance struct{ ID, LeftRows, RightRows int64 }
	rows, byID := []reading{{1, 1}, {2, -5}, {1, 3}}, udftest.Flags("--group-by", "id")

	check(t, "gcd(value, 12)", []*int{new(8), nil}, []*int{new(4), nil})
	check(t, "running_total(value)", []int{1, 2, 3}, []int{1, 3, 6})
	check(t, "split_words(value)", []string{"a b"}, []word{{"a b", "a"}, {"a b", "b"}}, udftest.Flags("--keep", "value"))
	check(t, "keep_positive()", rows, []reading{{1, 1}, {1, 3}})
	check(t, "mean(v) as v", rows, []reading{{1, 2}, {2, -5}}, byID)
	check(t, "total(v)", rows, []int{4, -5}, byID)
	check(t, "mean(value)", []int{1, 3, 7}, []float64{1, 2, 5}, udftest.Flags("--frame", "-1:0"))
	check(t, "average(v) as v", rows, []reading{{1, 2}, {2, -5}}, byID)
	check(t, "checked_sum(value) as value", []int{1, 3, 7}, []int{1, 4, 7}, udftest.Flags("--order-by", "value", "--range=-2:0"))
	check(t, "average(v)", rows, []struct{ Average float64 }{{2}, {2}, {-5}}, udftest.Flags("--order-by", "id", "--range", "0:0"))
	check(t, "center()", rows, []reading{{1, -1}, {1, 1}, {2, 0}}, byID)
	check(t, "head(1)", rows, rows[:2], byID)
	check(t, "reconcile()", rows, []balance{{1, 2, 1}, {2, 1, 0}}, byID, udftest.Right(rows[:1]))
}

func TestMicroBatches(t *testing.T) {
	type click struct {
		User string
		TS   time.Time
	}
	type count struct {
		User  string
		Count int
	}
	type session struct {
		Start  time.Time
		Events int
	}
	clicks, byUser := []click{{"ada", noon}}, udftest.Flags("--group-by", "user")

	state := udftest.NewState(t)
	check(t, "running_count()", clicks, []count{{"ada", 11}}, byUser, state, udftest.InitialState([]count{{"ada", 10}}))
	check(t, "running_count()", clicks, []count{{"ada", 12}}, byUser, state)

	state = udftest.NewState(t)
	check(t, "sessionize()", clicks, []session(nil), byUser, state, udftest.ProcessingTime(noon))
	check(t, "sessionize()", clicks[:0], []session{{noon, 1}}, byUser, state, udftest.ProcessingTime(noon.Add(time.Minute)))
	check(t, "sessionize()", clicks, []session{{noon, 1}}, byUser, udftest.Flags("--event-time=ts", "--watermark-delay=0s"), udftest.Drain())
}

func TestErrorsAreValues(t *testing.T) {
	_, err := udftest.Run[int](t, "safe_div(6, value)", []int{0}, guest)
	if err == nil || !strings.Contains(err.Error(), "division by zero") || strings.HasPrefix(err.Error(), "wasmudf") {
		t.Errorf("got the error %v", err)
	}
	check(t, "safe_div(6, value)", []int{0, 2}, []*int{nil, new(3)}, udftest.Flags("--on-error", "null"))
}

// fatalRecorder keeps a test's fatal message.
type fatalRecorder struct {
	testing.TB
	message string
}

func (r *fatalRecorder) Fatalf(format string, args ...any) {
	r.message = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func wantFatal[Out, In any](t *testing.T, want string, rows []In, option udftest.Option) {
	t.Helper()
	r, done := &fatalRecorder{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		_, _ = udftest.Run[Out](r, "identity()", rows, guest, option)
	}()
	<-done
	if !strings.Contains(r.message, want) {
		t.Errorf("the test failed with %q, want %q", r.message, want)
	}
}

func TestMistakesFailTheTest(t *testing.T) {
	type tree struct{ Kids []tree }
	var none udftest.Option
	wantFatal[int](t, "use a pointer", []*int{nil}, none)
	wantFatal[int8](t, "300 does not fit int8", []int{300}, none)
	wantFatal[string](t, "1 does not fit string", []int{1}, none)
	wantFatal[point](t, "needs a column x", []int{1}, none)
	wantFatal[int](t, "chan int", []chan int{}, none)
	wantFatal[int](t, "nests too deeply", []tree{}, none)
	wantFatal[int](t, "//wasmudf:export", []int{}, udftest.Dir("../udf"))

	t.Setenv("WASMUDF", filepath.Join(t.TempDir(), "missing"))
	wantFatal[int](t, "go install ./cmd/wasmudf", []int{}, udftest.Dir(t.TempDir()))
}

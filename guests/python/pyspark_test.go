package python_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/handlers/state"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/runtime"
)

// python/tests/test_spark_python.py compares the usual cases with PySpark itself.

func TestPySparkResults(t *testing.T) {
	e := load(t, runtime.Limits{})
	const inEvaluate = " (at spark.py:15), in evaluate"
	for name, pairs := range map[string][]string{
		"text": {
			"1", "1", "True", "true", "[1, 'x']", "[1, 'x']", "np.float32(1.5)", "1.5", "Decimal('1.50')", "1.50",
			"col('a')", `PySparkRuntimeError: col needs Spark, which the sandbox lacks: move the driver's code under if __name__ == "__main__"` + inEvaluate,
			"pandas_udf('long')", "PySparkRuntimeError: pandas_udf needs native code: take wasmudf.guest's Columns, use NumPy on them, and put @export above" + inEvaluate,
		},
		"int": {
			"2.0", "2", "Decimal(3)", "3", "np.float64(4)", "4",
			"1.5", "TypeError: result: expected int8, but got float", "float('nan')", "TypeError: result: expected int8, but got float",
			"'12'", "TypeError: result: expected int8, but got str", "300", "ValueError: result: 300 does not fit int8",
		},
		"bool":            {"np.bool_(True)", "true", "1", "TypeError: result: expected bool, but got int"},
		"double":          {"1", "1", "Decimal('0.5')", "0.5", "'1'", "TypeError: result: expected float64, but got str"},
		"titled":          {"'a'", "TypeError: result.title: expected string, but got builtin_function_or_method"},
		"pickled_decimal": {"Decimal('1.005')", `"1.01"`},
		"decimal": {
			"Decimal('1.005')", `"1"`, "Decimal('1.015')", `"1.02"`, "7", `"7"`, "1.5", "TypeError: result: expected decimal(4, 2), but got float",
			"Decimal('99.999')", "ValueError: result: 100.00 does not fit decimal(4, 2)", "Decimal('NaN')", "ValueError: result: NaN does not fit decimal(4, 2)",
		},
		"date":    {"datetime(2024, 1, 2, 23)", `"2024-01-02"`, "'2024-01-02'", "TypeError: result: expected date32, but got str"},
		"instant": {"datetime(2024, 1, 2, 3)", `"2024-01-02T03:00:00Z"`, "datetime(2024, 1, 2, 3, tzinfo=timezone(timedelta(hours=1)))", `"2024-01-02T02:00:00Z"`},
		"struct": {
			"Row(b=2, a=1)", "{2,1}", "{'a': 1, 'c': 3}", "{1,null}", "[1, 2]", "{1,2}",
			"1, 2, 3", "ValueError: result: 3 values do not fit struct<a: int32, b: int32>", "None, 1", "TypeError: result.a: expected int32, but got None",
		},
	} {
		inputs, want := unzip(pairs)
		wantRows(t, name, e.answers("spark_"+name+"(v)", nullOnError, testkit.Batch(t, "v", texts(t, inputs...))), want...)
	}
	if _, err := e.Func("_spark_private"); err == nil {
		t.Error("a private global is exported")
	}
}

func TestPySparkArguments(t *testing.T) {
	e := load(t, runtime.Limits{})
	dt := arrow.StructOf(arrow.Field{Name: "at", Type: &arrow.TimestampType{Unit: arrow.Millisecond, TimeZone: "Asia/Tokyo"}})
	input := testkit.Batch(t, "v,k,n", column(t, dt, `[{"at": 1}, null, null]`), column(t, int64s, "[1, 2, 1]"), column(t, int64s, "[3, 4, 5]"))
	var none handlers.Plan
	wantRows(t, "repr", e.answers("spark_repr(v)", none, input), "Row(at=datetime.datetime(1970, 1, 1, 0, 0, 0, 1000))", "None", "None")
	wantRows(t, "largest", e.answers("spark_largest(k, n, 4)", none, input), "4", "4", "5")
	wantRows(t, "by name", e.answers("Scaled()", none, input), "30", "40", "50")
	wantRows(t, "whole", e.answers("UpTo(8)", none, input), "7")
	wantRows(t, "by key", e.answers("up_to(8)", handlers.Plan{GroupBy: []string{"k"}}, input), "8", "4")
	if _, err := e.run("Scaled()", none, testkit.Batch(t, "m", input.Column(1))); err == nil || !strings.Contains(err.Error(), "eval takes the column n, and the input has m") {
		t.Errorf("got %v", err)
	}
}

func TestPySparkProcessor(t *testing.T) {
	e := load(t, runtime.Limits{})
	steps, want := unzip([]string{
		"self.calls, key, self.value.get(), self.value.exists(), list(self.items.get()), self.entries.getValue(('a',))", "(1, (7,), None, False, [], None)",
		"self.value.update(Row(n=1, at=datetime(2024, 1, 2))), self.value.get()", "(None, (1, datetime.datetime(2024, 1, 2, 0, 0)))",
		"self.value.update((1,))", "ValueError: a value: 1 values do not fit struct<n: int32, at: timestamp[us, UTC]>",
		"self.items.appendList([(1,), (2,)]), self.items.put(self.items.get()), list(self.items.get())", "(None, None, [(1,), (2,)])",
		"self.entries.updateValue(('a',), (5,)), self.entries.getValue(('a',)), list(self.entries.iterator())", "(None, Row(n=5), [(('a',), (5,))])",
		"self.handle.getValueState('late', 'n int')", "PySparkRuntimeError: the state 'late' must be asked for in init, each time that it is called",
		"self.handle.registerTimer(900), list(self.handle.listTimers()), timerValues.getCurrentProcessingTimeInMs()", "(None, [900], 1000)",
	})
	input := testkit.Batch(t, "k,code", column(t, int64s, "["+strings.Repeat("7, ", len(steps)-1)+"7]"), texts(t, steps...))
	// The second run shows that it has a processor of its own.
	for _, rows := range []int{1, 0} {
		plan := handlers.Plan{GroupBy: []string{"k"}, BatchRows: rows, State: handlers.State{Store: state.Memory(), ProcessingTime: time.Unix(1, 0)}}
		wantRows(t, "processor", e.answers("spark_processor()", plan, input), append(want, "Row(k=7) at 900")...)
	}
}

func TestBadPySparkDeclarations(t *testing.T) {
	testkit.Need(t, "python")
	const header = "import numpy; from wasmudf.guest import export; from pyspark.sql.functions import udf, udtf; from pyspark.sql.streaming import *\n"
	const processor = "class P(StatefulProcessor):\n  def init(self, h): h.getValueState('n', 'int')\n  def handleInputRows(self): ...\n"
	for source, want := range map[string]string{
		"@udf('strng')\ndef f(a): ...":                               "udfs.py:2: f: returnType: ",
		"@udf('variant')\ndef f(a): ...":                             "udfs.py:2: f: returnType: a function cannot give variant",
		"@udtf\nclass f:\n  def eval(self): ...":                     "udfs.py:4: f: it needs a returnType",
		processor + "f = export(P(), key='k int')":                   "udfs.py:5: f: a processor needs both key=",
		processor + "f = export(P(), key='k int', returns='n int')":  "udfs.py:5: f: the schema of n must name its fields",
		"from pyspark.sql import SparkSession\nSparkSession.builder": "SparkSession needs Spark, which the sandbox lacks",
	} {
		path := filepath.Join(t.TempDir(), "udfs.py")
		testkit.Must(t, os.WriteFile(path, []byte(header+source), 0o600))
		if _, err := testkit.Build(t, path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant %s", source, err, want)
		}
	}
}

package udf_test

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

func ExampleNewBatch() {
	names, _ := udf.NewArray(udf.FieldOf[string]("name"), udf.NewColumn([]string{"ann", "bo", "cy"}, nil))
	ages, _ := udf.NewArray(udf.FieldOf[int64]("age"), udf.NewColumn([]int64{41, 0, 7}, []bool{false, true, false}))
	people := udf.NewBatch(names, ages)

	known := people.Filter(func(row int) bool { return !ages.IsNull(row) })
	name, _ := udf.Get[string](known, "name")
	fmt.Println(known.Schema(), name.Values())

	_, err := udf.Get[float64](people, "age")
	fmt.Println(err)
	_, err = udf.Get[int64](people, "id")
	fmt.Println(err)
	_, err = udf.Get[int64](udf.NewBatch(ages, names.Rename("age")), "age")
	fmt.Println(err)
	// Output:
	// (name: string, age: int64) [ann cy]
	// column age: int64 does not hold float64
	// there is no column id in (name: string, age: int64)
	// there are several columns age in (age: int64, age: string)
}

func ExampleDecimal() {
	price, _ := udf.ParseDecimal("19.99")
	tax, _ := price.Mul(udf.NewDecimal(25, 2))
	_, err := tax.Rescale(2)
	fmt.Println(tax, tax.Round(2), err)
	fmt.Println(udf.DecimalOf(0.1))
	// Output:
	// 4.9975 5.00 4.9975 does not fit the scale 2
	// 0.1 <nil>
}

func ExampleDateOf() {
	evening := time.Date(1969, 12, 31, 23, 0, 0, 0, time.FixedZone("", -5*60*60))
	fmt.Println(udf.DateOf(evening), udf.DateOf(evening.UTC()), udf.DateOf(evening)+32)
	// Output: 1969-12-31 1970-01-01 1970-02-01
}

// trip sends a value and a null through an array of each format, and checks that unfit is refused.
func trip[T bool | float32 | string | []byte | time.Time | time.Duration | udf.Date | udf.TimeOfDay | udf.Interval | udf.Decimal](
	t *testing.T, formats []string, v T, unfit ...T) {
	t.Helper()
	for _, format := range formats {
		field := udf.Field{Name: "x", Format: format}
		a, err := udf.NewArray(field, udf.NewColumn([]T{v, v, v}, []bool{false, true, false}))
		if err != nil {
			t.Errorf("%s: %v", format, err)
			continue
		}
		c, err := udf.ColumnOf[T](udf.NewBatch(a).Slice(1, 3).Take([]int{1, 0, 1}).Slice(1, 3).Array(0))
		if err != nil || !c.IsNull(0) || c.IsNull(1) || !reflect.DeepEqual(c.Value(1), v) {
			t.Errorf("%s: %v came back as %v, with the error %v", format, v, c.Values(), err)
		}
		for _, bad := range unfit {
			if _, err := udf.NewArray(field, udf.NewColumn([]T{bad}, nil)); err == nil {
				t.Errorf("%v fits %s", bad, format)
			}
		}
	}
}

func TestArraysOfEachFlatType(t *testing.T) {
	trip(t, []string{"b"}, true)
	trip(t, []string{"u"}, "é")
	trip(t, []string{"f"}, float32(-1.5))
	trip(t, []string{"e"}, float32(-1.5), 1e6)
	trip(t, []string{"z"}, []byte{1})
	trip(t, []string{"w:32", "d:76,0,256"}, make([]byte, 32), []byte{1})
	trip(t, []string{"tss:", "tsm:UTC", "tsu:UTC"}, time.Unix(-5, 0).UTC())
	trip(t, []string{"tsn:-03:30"}, time.Unix(-5, 1).In(time.FixedZone("-03:30", -210*60)), time.Time{})
	trip(t, []string{"tDs", "tDm", "tDu", "tDn"}, -time.Hour)
	trip(t, []string{"tdD", "tdm"}, udf.Date(-3))
	trip(t, []string{"tts", "ttm", "ttu", "ttn"}, udf.TimeOfDay(time.Hour), -1, udf.TimeOfDay(24*time.Hour))
	trip(t, []string{"tin"}, udf.Interval{Months: 1, Days: 2, Time: 3})
	trip(t, []string{"tiM"}, udf.Interval{Months: -1}, udf.Interval{Days: 1})
	trip(t, []string{"tiD"}, udf.Interval{Days: 2, Time: -time.Second}, udf.Interval{Months: 1}, udf.Interval{Time: 1000 * time.Hour})
	trip(t, []string{"d:4,2,32", "d:4,2,64", "d:4,2", "d:4,2,256"}, udf.NewDecimal(-9999, 2), udf.NewDecimal(100, 0), udf.NewDecimal(1, 3))
}

func TestBatchMisusePanics(t *testing.T) {
	a, err := udf.NewArray(udf.FieldOf[int64]("x"), udf.NewColumn([]int64{1, 2, 3}, nil))
	if err != nil {
		t.Fatal(err)
	}
	b := udf.NewBatch(a).Slice(1, 2)
	for name, misuse := range map[string]func(){
		"unequal columns":     func() { udf.NewBatch(a, b.Array(0)) },
		"Slice past the end":  func() { b.Slice(0, 2) },
		"Take before a slice": func() { b.Take([]int{-1}) },
		"IsNull past the end": func() { b.Array(0).IsNull(1) },
		"Child of a number":   func() { a.Child(0) },
		"Items of a number":   func() { a.Items(0) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			misuse()
		})
	}
}

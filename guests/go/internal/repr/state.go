package repr

// A state variable's store is in the host, and acts on whichever key is being evaluated. A variable
// that has none keeps its content in its other fields.

// Value is a value variable.
type Value[T any] struct {
	Store   ValueStore[T]
	Local   T
	Present bool
}

// ValueStore has the methods of udf.Value.
type ValueStore[T any] interface {
	Get() (T, bool)
	Set(T)
	Clear()
}

// List is a list variable.
type List[T any] struct {
	Store  ListStore[T]
	Local  []T
	Clears int
}

// ListStore has the methods of udf.List.
type ListStore[T any] interface {
	Append(T)
	Each(yield func(T) bool)
	Exists() bool
	Clear()
}

// Map is a map variable. Local is indexed by what makes two keys the same.
type Map[K comparable, V any] struct {
	Store MapStore[K, V]
	Local map[any]Entry[K, V]
}

// Entry is an entry of a Map.
type Entry[K comparable, V any] struct {
	Key   K
	Value V
}

// MapStore has the methods of udf.Map.
type MapStore[K comparable, V any] interface {
	Get(K) (V, bool)
	Set(K, V)
	Delete(K)
	Each(yield func(K, V) bool)
	Exists() bool
	Clear()
}

// Context is one word, since it is passed once for each key. Time is nil in the zero Context.
type Context struct {
	Time *Time
}

// Time is a micro-batch's clocks and timers. All times are milliseconds since 1970.
type Time struct {
	// Either clock may be NoClock.
	ProcessingTime, Watermark int64
	// Timers is nil if the function has no method for them.
	Timers TimerStore
}

// NoClock is the value of a clock that does not exist.
const NoClock int64 = -1 << 63

// TimerStore is a key's timers.
type TimerStore interface {
	Set(millis int64)
	Delete(millis int64)
	// List ascends. Its result is valid until the next call.
	List() []int64
}

package gogen

import (
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"regexp"
	"time"
	_ "time/tzdata" // so that a zone is known on any machine
)

func init() {
	namedCodecs["time.Time"] = newTimestampCodec
	namedCodecs["time.Duration"] = newDurationCodec
	namedCodecs[udfPath+".TimeOfDay"] = newTimeOfDayCodec
}

var units = map[string]time.Duration{"s": time.Second, "ms": time.Millisecond, "us": time.Microsecond, "ns": time.Nanosecond}

// takeUnit gives the unit, and its letter in a format.
func takeUnit(o options, fallback string) (unit time.Duration, letter string, err error) {
	name, ok := o.take("unit")
	if !ok {
		name = fallback
	}
	if units[name] == 0 {
		return 0, "", fmt.Errorf("unit=%s: it must be one of s, ms, us, ns", name)
	}
	return units[name], name[:1], nil
}

var isOffset = regexp.MustCompile(`^[+-]([01]\d|2[0-3]):[0-5]\d$`).MatchString

// isMachineZone matches names that this machine may know, but a guest does not, such as localtime and
// right/UTC. Those of the database start with a capital.
var isMachineZone = regexp.MustCompile(`^([a-z]|Local$)`).MatchString

// takeZone gives "" for a timestamp with no zone.
func takeZone(o options) (string, error) {
	zone, zoned := o.take("zone")
	if _, zoneless := o.take("zoneless"); zoneless && zoned {
		return "", errors.New("give zone= or zoneless, not both")
	} else if zoneless {
		return "", nil
	}
	if _, err := time.LoadLocation(zone); (err != nil || isMachineZone(zone)) && !isOffset(zone) {
		return "", fmt.Errorf("zone=%s: give a name such as Europe/Oslo, or an offset such as +01:00", zone)
	}
	return cmp.Or(zone, "UTC"), nil
}

func newTimestampCodec(t types.Type, o options) (codec, error) {
	unit, letter, err := takeUnit(o, "us")
	if err != nil {
		return nil, err
	}
	zone, err := takeZone(o)
	if err != nil {
		return nil, err
	}
	from := func(v converter) string {
		stored := v.value
		if unit == time.Second {
			stored = v.input("%s, _glue.FitsTime(%[1]s)", v.value)
		}
		instant := fmt.Sprintf("%s.Unix(%s/%d, %[2]s%%%[3]d*%d)", v.importName("time"), stored, time.Second/unit, unit)
		if zone == "" || zone == "UTC" {
			return v.typed(instant + ".UTC()")
		}
		return v.typed(instant + ".In(" + v.zone(zone) + ")")
	}
	to := func(v converter) string {
		instant := v.as(v.importName("time") + ".Time")
		seconds := instant + ".Unix()"
		if zone == "" {
			seconds = call("_glue.WallSeconds", instant)
		}
		return v.output(instant+".String()", "_glue.ToTimestamp(%s, %s.Nanosecond(), %d)", seconds, instant, unit)
	}
	return &fixedCodec{typed: typed{t}, format: "ts" + letter + ":" + zone, width: 8, conversion: &conversion{"int64", from, to},
		compare: func(g *function, a, b string) string {
			return fmt.Sprintf("%s.Time(%s).Compare(%[1]s.Time(%[3]s))", g.importName("time"), a, b)
		},
	}, nil
}

// zone returns a field that holds a *time.Location from the start of the binding. Only a zone with
// a name links the database of zones.
func (g *function) zone(name string) string {
	if !isOffset(name) {
		g.needsZones = true
	}
	field := g.field("zone", "*"+g.importName("time")+".Location")
	fmt.Fprintf(&g.setUp, "%s = _c.Zone(%q)\n", field, name)
	return field
}

func fromUnits(unit time.Duration) func(converter) string {
	return func(v converter) string { return v.typed(v.input("_glue.FromUnits(int64(%s), %d)", v.value, unit)) }
}

func newDurationCodec(t types.Type, o options) (codec, error) {
	unit, letter, err := takeUnit(o, "ns")
	c := &fixedCodec{typed: typed{t}, format: "tD" + letter, width: 8}
	if unit != time.Nanosecond {
		c.conversion = &conversion{"int64", fromUnits(unit), func(v converter) string {
			return fmt.Sprintf("int64(%s / %d)", v.value, unit)
		}}
	}
	return c, err
}

func newTimeOfDayCodec(t types.Type, o options) (codec, error) {
	unit, letter, err := takeUnit(o, "ns")
	width, stored := 8, "int64"
	if unit >= time.Millisecond {
		width, stored = 4, "int32"
	}
	return &fixedCodec{typed: typed{t}, format: "tt" + letter, width: width, conversion: &conversion{stored, fromUnits(unit),
		func(v converter) string {
			return call(stored, v.output(v.value+".String()", "_glue.ToTimeOfDay(int64(%s), %d)", v.value, unit))
		},
	}}, err
}

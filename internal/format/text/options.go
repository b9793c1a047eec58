// Package text reads CSV, TSV and JSON objects as people and spreadsheets save them.
// docs/reference/file-formats.md has the rules.
//
// A file is read twice. The first pass learns how each column is spelled. The second respells the
// cells in the one form that package cast reads, and casts them. What is deduced needs no word, what
// is only likely gets a note, and what is ambiguous is an error that names the flag that settles it.
package text

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"golang.org/x/text/encoding"
)

// Limits, well above real use.
const (
	maxRowBytes = 64 << 20
	maxColumns  = 100_000 // or keys, at all depths
	maxNesting  = 32
)

// Syntax is what a file is said to be. The zero value leaves that to its first line.
type Syntax uint8

// The syntaxes. CSV and TSV differ only in the delimiter that is tried first.
const (
	CSV Syntax = iota + 1
	TSV
	JSONLines
)

// DecimalMark is what parts a number's whole digits from its fraction.
type DecimalMark string

// The decimal marks.
const (
	Point DecimalMark = "point"
	Comma DecimalMark = "comma"
)

// DateOrder is the order of the parts of a date that does not show it.
type DateOrder string

// The date orders.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
	YearFirst  DateOrder = "ymd"
)

// BlankRows says what becomes of a row with no values.
type BlankRows string

// The fates of a blank row.
const (
	SkipBlank BlankRows = "skip"
	NullBlank BlankRows = "null"
)

// Escape is how a quote is written within quotes.
type Escape string

// The escapes.
const (
	Doubled   Escape = "doubled"   // "", as in RFC 4180
	Backslash Escape = "backslash" // \", and \\ for a backslash, as Spark writes them
)

// Options settle what a file leaves open. What is zero is worked out from the file.
type Options struct {
	// Encoding is UTF-8 if nil. It yields to a byte order mark.
	Encoding  encoding.Encoding
	Delimiter byte
	// NoQuotes makes a double quote a character like any other.
	NoQuotes bool
	Escape   Escape
	// Comments says whether a line of a table that starts with # is left out.
	Comments *bool
	// HeaderLine counts from 1. It is 0 for a file with no header.
	HeaderLine *int
	// FooterRows are left out at the end, not counting blank ones.
	FooterRows *int
	BlankRows  BlankRows
	// Trim removes the spaces around text that is not in quotes.
	Trim      *bool
	Decimal   DecimalMark
	DateOrder DateOrder
	// Nulls are more spellings of null. Unlike the usual ones, they hold in text columns too.
	Nulls []string
	// Numbers are columns to read as numbers, whatever their spelling loses.
	Numbers []string
	// FlagAdvice follows each message that names a flag, for a file whose flags are given another way.
	FlagAdvice string

	// Wants are the columns that the caller will ask for. One may be listed several times.
	Wants []Want
	// OnlyWanted says that it will ask for no others, so their values need not be looked at.
	OnlyWanted bool
	// OneOfSeveral says that other files may have the columns that this one lacks, or show the types that it does
	// not. A place within a JSON value that has only nulls then has the null type.
	OneOfSeveral bool
	// Workers is how many blocks to parse at once. The default suits the machine.
	Workers int
}

func (o Options) advised(err error) error {
	if o.FlagAdvice == "" || !strings.Contains(err.Error(), " --") {
		return err
	}
	return fmt.Errorf("%w; %s", err, o.FlagAdvice)
}

// Want is a use of a column. A header that differs from Name only in case or separators takes that name.
type Want struct {
	Name string
	// Type, if set, is what the column's values are parsed as.
	Type arrow.DataType
	// Ordered says that rows are sorted by the column, so that it must not turn into text unseen.
	Ordered bool
	// AsText says that the user, and not a function, wants a string. The file may well lack the column.
	AsText bool
	// Kept says that the column is also passed on, so that Type and Ordered must not change what it
	// means. It may then get another type, which casts to Type.
	Kept bool
	// Key says that rows are grouped by the column, and that nothing says which spellings are one value.
	Key bool

	// asNumber is for Options.Numbers.
	asNumber bool
	// Of a column's wants as one: used says that the run reads it, and classes has those of their types.
	used    bool
	classes []class
}

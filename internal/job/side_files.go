package job

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// SideFiles map the names that a guest opens to files and folders. A flag adds one pair, and JSON has an object.
type SideFiles map[string]string

// Set reads NAME=PATH. A path alone goes by its last part.
func (s *SideFiles) Set(text string) error {
	name, file, named := strings.Cut(text, "=")
	if !named {
		name, file = filepath.Base(text), text
	}
	switch _, given := (*s)[name]; {
	case name == "" || file == "":
		return errors.New("it must be a name and a path, as in rates.csv=data/rates-2024.csv")
	case given:
		return fmt.Errorf("the name %s is given twice", name)
	case *s == nil:
		*s = SideFiles{}
	}
	(*s)[name] = file
	return nil
}

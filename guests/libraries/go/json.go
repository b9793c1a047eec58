package libraries

import (
	jsoniter "github.com/json-iterator/go"
	"github.com/tidwall/gjson"
)

//wasmudf:export
func JSONPath(document, path string) string { return gjson.Get(document, path).String() }

// SortKeys writes a document again, with its keys in order and no spaces.
//
//wasmudf:export
func SortKeys(document string) (string, error) {
	json := jsoniter.ConfigCompatibleWithStandardLibrary
	var value any
	if err := json.UnmarshalFromString(document, &value); err != nil {
		return "", err
	}
	return json.MarshalToString(value)
}

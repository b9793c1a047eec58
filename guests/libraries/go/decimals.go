package libraries

import "github.com/shopspring/decimal"

// Share divides an amount, and rounds half a cent to the even one.
//
//wasmudf:export
func Share(amount string, parts int64) (string, error) {
	parsed, err := decimal.NewFromString(amount)
	if err != nil {
		return "", err
	}
	return parsed.Div(decimal.NewFromInt(parts)).StringFixedBank(2), nil
}

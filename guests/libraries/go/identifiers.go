package libraries

import (
	"github.com/Masterminds/semver/v3"
	"github.com/google/uuid"
	"github.com/nyaruka/phonenumbers"
)

// Phone gives the international form of a number that is dialled in a region.
//
//wasmudf:export
func Phone(number, region string) (string, error) {
	parsed, err := phonenumbers.Parse(number, region)
	if err != nil {
		return "", err
	}
	return phonenumbers.Format(parsed, phonenumbers.E164), nil
}

//wasmudf:export
func DomainUUID(domain string) string {
	return uuid.NewSHA1(uuid.NameSpaceDNS, []byte(domain)).String()
}

// DistinctUUIDs draws n random UUIDs, and counts those that differ.
//
//wasmudf:export name=distinct_uuids
func DistinctUUIDs(n int) int {
	seen := map[uuid.UUID]bool{}
	for range n {
		seen[uuid.New()] = true
	}
	return len(seen)
}

//wasmudf:export
func Satisfies(version, constraint string) (bool, error) {
	parsed, err := semver.NewVersion(version)
	if err != nil {
		return false, err
	}
	allowed, err := semver.NewConstraint(constraint)
	if err != nil {
		return false, err
	}
	return allowed.Check(parsed), nil
}

// Package cache keeps compiled code on disk.
//
// An entry is a directory, because both engines load code fastest from files of their own. It
// appears whole, by a rename, so processes can share a cache. Its checksum finds damage. Only the
// cache's permissions keep out tampering, and they must: the host runs what it finds here.
package cache

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	sumFile     = "checksum"
	draftPrefix = "draft-"
	// draftLife is how long a draft may be in the making before it counts as abandoned.
	draftLife = 24 * time.Hour
)

// Key names an entry.
type Key [sha256.Size]byte

// NewKey returns the key for source as compiled by producer.
func NewKey(producer string, source []byte) (key Key) {
	h := sha256.New()
	h.Write([]byte(producer + "\x00"))
	h.Write(source)
	h.Sum(key[:0])
	return key
}

// Cache is a directory of entries. It is safe for concurrent use.
type Cache struct {
	dir   string
	limit int64
}

// UserDir returns the command's folder for caches, or nothing if there is none.
func UserDir() string {
	if dir := os.Getenv("WASMUDF_CACHE"); dir != "" {
		return dir
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "wasmudf")
}

// Open keeps entries in a private directory under parent, and creates both if need be. The entries
// take at most limit bytes.
func Open(parent string, limit int64) (*Cache, error) {
	dir, err := PrivateDir(parent, "compiled")
	if err != nil {
		return nil, err
	}
	return &Cache{dir, limit}, nil
}

// PrivateDir returns the absolute path of a directory under parent that only this user can fill, and creates both if need be.
func PrivateDir(parent, name string) (string, error) {
	dir, err := filepath.Abs(filepath.Join(parent, name))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	return dir, checkPrivate(dir)
}

func (c *Cache) path(key Key) string { return filepath.Join(c.dir, hex.EncodeToString(key[:])) }

// Get returns the directory of an intact entry. It removes a damaged one.
func (c *Cache) Get(key Key) (dir string, ok bool) {
	dir = c.path(key)
	if _, err := os.Lstat(dir); err != nil || checkPrivate(c.dir) != nil {
		return "", false
	}
	if want, err := os.ReadFile(filepath.Join(dir, sumFile)); err == nil {
		if got, err := checksum(key, dir); err == nil && bytes.Equal(got, want) {
			_ = os.Chtimes(dir, time.Time{}, time.Now()) // for evict
			return dir, true
		}
	}
	c.Remove(key)
	return "", false
}

// Remove drops an entry. If it can't, the cost is a compile on the next load.
func (c *Cache) Remove(key Key) { c.remove(c.path(key)) }

// remove first takes the entry's name away, so that no other process finds half of it, or has its
// new entry of that name deleted.
func (c *Cache) remove(dir string) {
	doomed := filepath.Join(c.dir, draftPrefix+rand.Text())
	if os.Rename(dir, doomed) == nil {
		_ = os.RemoveAll(doomed)
	}
}

// Put has fill write an entry's files into an empty directory, and then publishes them. If another
// process got there first, its entry stays.
func (c *Cache) Put(key Key, fill func(dir string) error) error {
	defer c.evict()
	draft, err := os.MkdirTemp(c.dir, draftPrefix)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	if err := fill(draft); err != nil {
		return err
	}
	sum, err := checksum(key, draft)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(draft, sumFile), sum, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, c.path(key))
}

// checksum lists the key, and the name, size and CRC of every file. A CRC runs at the speed of
// memory, which matters for ten megabytes of code on each start.
func checksum(key Key, dir string) ([]byte, error) {
	sum := fmt.Appendf(nil, "%x\n", key)
	files := os.DirFS(dir)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == sumFile {
			return err
		}
		f, err := files.Open(name)
		if err != nil {
			return err
		}
		defer func() { _ = f.Close() }()
		crc := crc32.New(crc32.MakeTable(crc32.Castagnoli))
		size, err := io.Copy(crc, f)
		sum = fmt.Appendf(sum, "%s %d %08x\n", name, size, crc.Sum32())
		return err
	})
	return sum, err
}

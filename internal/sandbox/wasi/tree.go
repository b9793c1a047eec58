package wasi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Tree is a snapshot of files. It never changes, so all of a module's instances share it. A guest's path
// is looked up here, and never reaches the host's file system.
type Tree struct {
	root  node
	count int
	bytes int64
}

// Types of files, as WASI numbers them.
const (
	characterDevice = 2
	folderKind      = 3
	fileKind        = 4
	linkKind        = 7
)

type node struct {
	name   string
	kind   byte
	number uint64
	parent *node // nil for the root
	// children are in the order of their names.
	children []*node
	// content is a file's bytes, or a link's target.
	content []byte
	size    int64
}

const (
	maxPath  = 4096
	maxLinks = 40
	// nodeBytes is about what a node takes beside its name and content.
	nodeBytes = 128
)

// noFiles is what a guest sees that was granted none.
var noFiles = newTree()

func newTree() *Tree { return &Tree{root: node{kind: folderKind, number: 1}} }

// ErrTooMany and ErrTooLarge say which limit some files pass.
var (
	ErrTooMany  = errors.New("too many files")
	ErrTooLarge = errors.New("the files are too large")
)

// List is the first step of a snapshot. It reads no file, so that a tree past a limit is refused quickly.
func List(ctx context.Context, files fs.FS, mostFiles int, mostBytes int64) (*Tree, error) {
	t := newTree()
	var content int64
	err := t.walk(ctx, ".", &t.root, func(at string, n *node) error {
		if n.kind != folderKind {
			return nil
		}
		entries, err := fs.ReadDir(files, at)
		if t.count += len(entries); err == nil && t.count > mostFiles {
			return ErrTooMany
		}
		for i := 0; i < len(entries) && err == nil; i++ {
			child := &node{name: entries[i].Name(), parent: n, number: uint64(t.count + 1 - i)}
			if err = child.describe(files, at, entries[i]); child.size > mostBytes-content {
				return ErrTooLarge
			}
			content += child.size
			n.children, t.bytes = append(n.children, child), t.bytes+child.size+int64(len(child.name)+nodeBytes)
		}
		slices.SortFunc(n.children, byName)
		return err
	})
	if err != nil {
		return nil, err
	}
	return t, t.walk(ctx, ".", &t.root, func(at string, n *node) error {
		if n.kind != linkKind {
			return nil
		}
		if _, code := t.root.find(at, true); code != success {
			return fmt.Errorf("%s is a link to %s, which is not among the files; grant its target in its place", at, n.content)
		}
		return nil
	})
}

func byName(a, b *node) int { return strings.Compare(a.name, b.name) }

func (n *node) describe(files fs.FS, folder string, entry fs.DirEntry) error {
	at := path.Join(folder, n.name)
	switch {
	case n.name == "." || !fs.ValidPath(n.name) || strings.ContainsAny(n.name, "/\x00") || len(at) >= maxPath:
		return fmt.Errorf("%.200q has a name that is not UTF-8, or is not valid, or a path that is too long", at)
	case entry.IsDir():
		n.kind = folderKind
	case entry.Type().IsRegular():
		info, err := entry.Info()
		if err != nil {
			return err
		}
		n.kind, n.size = fileKind, max(info.Size(), 0)
	case entry.Type() == fs.ModeSymlink:
		target, err := fs.ReadLink(files, at)
		if len(target) >= maxPath {
			return fmt.Errorf("%s is a link whose target is too long", at)
		}
		n.kind, n.content, n.size = linkKind, []byte(target), int64(len(target))
		return err
	default:
		return fmt.Errorf("%s is a pipe, a socket or a device, and only files, folders and links can be granted", at)
	}
	return nil
}

// walk visits each folder before its children.
func (t *Tree) walk(ctx context.Context, at string, n *node, visit func(at string, n *node) error) error {
	err := cmp.Or(ctx.Err(), visit(at, n))
	for i := 0; i < len(n.children) && err == nil; i++ {
		err = t.walk(ctx, path.Join(at, n.children[i].name), n.children[i], visit)
	}
	return err
}

// Bytes is the memory that the tree takes once it is read.
func (t *Tree) Bytes() int { return int(t.bytes) }

// Read ends the snapshot. The tree does not keep files.
func (t *Tree) Read(ctx context.Context, files fs.FS) error {
	return t.walk(ctx, ".", &t.root, func(at string, n *node) error {
		if n.kind != fileKind {
			return nil
		}
		file, err := files.Open(at)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		// The spare byte shows a file that has grown.
		content := make([]byte, n.size+1)
		read, err := io.ReadFull(file, content)
		if err != nil && err != io.EOF && err != io.ErrUnexpectedEOF {
			return err
		}
		if n.content = content[:read]; int64(read) != n.size {
			return fmt.Errorf("%s changed its size while it was being read", at)
		}
		return nil
	})
}

// find looks a path up from a folder. With follow unset, a link at its end is not followed.
func (n *node) find(name string, follow bool) (*node, errno) {
	switch {
	case len(name) >= maxPath:
		return nil, nameTooLong
	case name == "":
		return nil, noEntry
	}
	for links, more := 0, true; more; {
		if strings.HasPrefix(name, "/") {
			return nil, notCapable
		}
		var step string
		step, name, more = strings.Cut(name, "/")
		name = strings.TrimLeft(name, "/")
		next, code := n.child(step)
		switch {
		case code != success:
			return nil, code
		case next.kind != linkKind || !more && !follow:
			n = next
		case links == maxLinks:
			return nil, linkLoop
		case more:
			links, name = links+1, string(next.content)+"/"+name
		default:
			links, name, more = links+1, string(next.content), true
		}
	}
	return n, success
}

func (n *node) child(name string) (*node, errno) {
	switch {
	case n.kind != folderKind:
		return nil, notFolder
	case name == "" || name == ".":
		return n, success
	case name == ".." && n.parent == nil:
		return nil, notCapable
	case name == "..":
		return n.parent, success
	}
	i, found := slices.BinarySearchFunc(n.children, name, func(c *node, name string) int { return strings.Compare(c.name, name) })
	if !found {
		return nil, noEntry
	}
	return n.children[i], success
}

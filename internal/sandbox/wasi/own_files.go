package wasi

import (
	"bytes"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"
)

// ownNumbers keeps the numbers of a module's own files apart from those of side files.
const ownNumbers = 1 << 40

// Gather makes a tree of paths and their contents, with the folders that those imply. The tree has
// views of the contents until Keep.
func Gather(files iter.Seq2[[]byte, []byte], mostFiles int, mostBytes int64) (*Tree, error) {
	t := newTree()
	t.root.number += ownNumbers
	nodes := map[string]*node{".": &t.root}
	var add func(at string, kind byte) (*node, error)
	add = func(at string, kind byte) (n *node, err error) {
		if n = nodes[at]; n != nil {
			if kind != folderKind || n.kind != folderKind {
				return nil, fmt.Errorf("%.200q is there twice", at)
			}
			return n, nil
		}
		if t.count++; t.count > mostFiles {
			return nil, ErrTooMany
		}
		n = &node{name: strings.Clone(path.Base(at)), kind: kind, number: t.root.number + uint64(t.count)}
		if n.parent, err = add(path.Dir(at), folderKind); err != nil {
			return nil, err
		}
		nodes[at], n.parent.children = n, append(n.parent.children, n)
		t.bytes += int64(len(n.name) + nodeBytes)
		return n, nil
	}
	var size int64
	for at, content := range files {
		if len(at) >= maxPath || !fs.ValidPath(string(at)) || bytes.IndexByte(at, 0) >= 0 {
			return nil, fmt.Errorf("%.200q is not a valid path", at)
		}
		n, err := add(string(at), fileKind)
		if err != nil {
			return nil, err
		}
		n.content, n.size = content, int64(len(content))
		if size += n.size; size > mostBytes {
			return nil, ErrTooLarge
		}
	}
	for _, n := range nodes {
		slices.SortFunc(n.children, byName)
	}
	t.bytes += size
	return t, nil
}

// Has reports whether there is anything at a path.
func (t *Tree) Has(at string) bool {
	_, code := t.root.find(at, false)
	return code == success
}

// Keep copies the contents that Gather was given.
func (t *Tree) Keep() { t.root.keep() }

func (n *node) keep() {
	n.content = bytes.Clone(n.content)
	for _, child := range n.children {
		child.keep()
	}
}

package opencl

import (
	"maps"
	"slices"
)

// Sources is a kernel's files, for tools that watch, edit, send or confine them.
type Sources struct{ k *Kernel }

// SourcesOf returns those of k.
func SourcesOf(k *Kernel) Sources { return Sources{k} }

// Folder is searched last for an #include in the block's code.
func (s Sources) Folder() string { return s.k.folder }

// Files returns the paths at which Init read or looked for source.
func (s Sources) Files() []string { return slices.Sorted(maps.Keys(s.k.texts)) }

// Substitute has the next Init take text for the file at path, which need not exist.
func (s Sources) Substitute(path, text string) { s.k.texts = s.k.texts.With(path, text) }

// Compiled returns what Init found in the block's binary.
func (s Sources) Compiled() []byte { return []byte(s.k.compiled) }

// Confine has guard asked before the source or an include is read, for any
// device and after any change. An error from it is a fault of the kernel.
func (s Sources) Confine(guard func(path string) error) { s.k.guard = guard }

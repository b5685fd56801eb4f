package opencl

import (
	"maps"
	"slices"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/internal/inspect"
)

// handle is embedded in Kernel, for [inspect.Of].
type handle = inspect.Handle[inside]

var _ = Kernel{}.handle

// inside is a Kernel as an [inspect.Kernel].
type inside struct{ k *Kernel }

func (inside) Open(block any) inspect.Kernel { return inside{block.(*Kernel)} }

func (i inside) Folder() string                        { return i.k.folder }
func (i inside) Files() []string                       { return slices.Sorted(maps.Keys(i.k.texts)) }
func (i inside) Substitute(path, text string)          { i.k.texts = i.k.texts.With(path, text) }
func (i inside) Compiled() []byte                      { return []byte(i.k.compiled) }
func (i inside) Confine(guard func(path string) error) { i.k.guard = guard }

func (i inside) Describe(d *dma.Device) (string, []byte, error) { return i.k.describe(d) }

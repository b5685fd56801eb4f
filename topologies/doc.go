// Package topologies reads topology files into graphs, and its folder holds
// the shipped examples. It owns the file's keys, chains, paths and composite
// blocks. It names no block type, and knows nothing of how a graph runs.
//
//	graph, err := topologies.Load("radio.yaml", topologies.Options{
//		Registry: blocks.Registry(),
//		Vars:     map[string]string{"input": "capture.cu8"},
//	})
package topologies

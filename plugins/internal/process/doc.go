// Package process starts a plugin's process through go-plugin, keeps what it
// prints, and sees that nothing of it outlives the host. It knows nothing of blocks.
package process

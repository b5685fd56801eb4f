// Package blocks gathers the built-in block types, one family a package.
package blocks

// Package suggest words the remedy for a misspelt name.
package suggest

// Package drivers says why an OpenCL device is missing or unusable, and what to do, from
// what is installed. It opens no device and changes nothing.
package drivers

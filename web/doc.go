// Package web serves a running graph over HTTP: a page to see, steer and edit
// it, the API that the page uses, and Prometheus counters.
//
//	handler, err := web.NewHandler(running, web.Options{Token: rand.Text()})
//	mux.Handle("/radio/", http.StripPrefix("/radio", handler))
//
// It reaches the run only through the methods of [scheduler.Running], and
// nothing that a client does can hold up the stream. It opens no socket.
package web

package bus

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/flowrun/flowrun/flow"
)

// Bus is a connection that comes back by itself for as long as it is open.
// What is published while it is away fails, and is not buffered.
type Bus struct {
	*nats.Conn
	JetStream jetstream.JetStream

	target *target
	server *server.Server // in this process, or nil
	stop   func()         // the server, if this Bus started it
	gone   chan struct{}
	giveUp func() // closes gone
}

// Connect joins the server that c names.
func Connect(c Config) (*Bus, error) {
	t, err := c.check()
	if err != nil {
		return nil, err
	}
	return t.connect(nil, nats.PingInterval(time.Second))
}

// Bulk opens another connection to the same server, so that samples never
// queue in front of heartbeats.
func (b *Bus) Bulk() (*Bus, error) {
	quiet := *b.target
	quiet.Logger = nil // one connection tells of an outage
	return quiet.connect(b.server, nats.PingInterval(3*time.Second))
}

func (t *target) connect(inProcess *server.Server, more ...nats.Option) (*Bus, error) {
	b := &Bus{target: t, server: inProcess, gone: make(chan struct{})}
	b.giveUp = sync.OnceFunc(func() { close(b.gone) })
	options := append([]nats.Option{
		nats.Name("flowrun"), nats.MaxReconnects(-1), nats.ReconnectBufSize(-1), nats.MaxPingsOutstanding(3),
		nats.ReconnectWait(100 * time.Millisecond), nats.ReconnectJitter(50*time.Millisecond, 50*time.Millisecond),
		nats.Timeout(5 * time.Second), nats.FlusherTimeout(10 * time.Second), nats.IgnoreAuthErrorAbort(),
		nats.IgnoreDiscoveredServers(),                                    // they have not been checked
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}), // the default prints; what is missed is asked for again
	}, more...)
	options = append(options, b.outageHandlers(cmp.Or(t.Logger, slog.New(slog.DiscardHandler)))...)
	if t.secretInURL { // the client takes no handler beside it
		options = append(options, nats.Token(t.token))
	} else {
		options = append(options, nats.TokenHandler(t.currentToken))
	}
	if t.Creds != "" {
		options = append(options, nats.UserCredentials(t.Creds))
	}
	if t.CA != "" && inProcess == nil {
		options = append(options, nats.RootCAs(t.CA))
	}
	if t.Cert != "" && inProcess == nil {
		options = append(options, nats.ClientCert(t.Cert, t.Key))
	}
	var urls []string
	for _, u := range t.urls {
		address := *u
		if inProcess != nil {
			address.Scheme, options = "nats", append(options, nats.InProcessServer(inProcess))
		}
		urls = append(urls, address.String())
	}
	conn, err := nats.Connect(strings.Join(urls, ","), options...)
	if err != nil {
		hint := "check --nats and the credentials; flowrun node --embed starts a server"
		if errors.Is(err, nats.ErrAuthorization) {
			hint = "check the credentials; give --nats-token-file the file that flowrun node --embed named at its start"
		}
		return nil, &flow.Error{Message: fmt.Sprintf("cannot connect to NATS at %s: %v", t, err), Err: err, Hint: hint}
	}
	if err := t.checkGuarded(conn); err != nil {
		conn.Close()
		return nil, err
	}
	b.Conn = conn
	if b.JetStream, err = jetstream.New(conn); err != nil {
		conn.Close()
		return nil, err
	}
	return b, nil
}

// checkGuarded refuses a server beyond loopback that demands no credentials.
func (t *target) checkGuarded(conn *nats.Conn) error {
	if t.beyond && !conn.AuthRequired() && t.Cert == "" {
		return &flow.Error{Message: fmt.Sprintf("the server at %s lets anyone in", t), Hint: "make it require credentials"}
	}
	return nil
}

// URL is the server's address, without credentials.
func (b *Bus) URL() string { return b.target.String() }

// Embedded reports whether the server is in this process.
func (b *Bus) Embedded() bool { return b.server != nil }

// Reachable reports whether the server answers now.
func (b *Bus) Reachable() bool { return b.IsConnected() && b.FlushTimeout(time.Second) == nil }

// Close ends the connection, and the server if [Embed] started it.
func (b *Bus) Close() {
	if b.Conn.Close(); b.stop != nil {
		b.stop()
	}
}

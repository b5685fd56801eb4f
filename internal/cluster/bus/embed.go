package bus

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/flowrun/flowrun/flow"
)

// Embed starts a server with JetStream at the address in c, where port 0 picks
// a free one, and connects to it. The server demands the credentials in c. It
// keeps its files in store, or if that is empty, in a folder that Close removes.
func Embed(c Config, store string) (b *Bus, err error) {
	t, options, err := c.serverOptions()
	if err != nil {
		return nil, err
	}
	temporary := ""
	if store == "" {
		if temporary, err = os.MkdirTemp("", "flowrun-nats"); err != nil {
			return nil, err
		}
		store = temporary
	}
	options.StoreDir = store
	s, err := server.NewServer(options)
	stop := func() {
		if s != nil {
			s.Shutdown()
			s.WaitForShutdown()
		}
		_ = os.RemoveAll(temporary) // nothing in it is wanted
	}
	if err == nil {
		err = start(s)
	}
	if err != nil {
		stop()
		return nil, &flow.Error{Message: fmt.Sprintf("cannot start NATS at %s: %v", t, err), Hint: "choose another address with --nats, or leave out --embed to join a server"}
	}
	_, port, _ := net.SplitHostPort(s.Addr().String())
	t.urls[0].Host = net.JoinHostPort(t.urls[0].Hostname(), port)
	if b, err = t.connect(s); err != nil {
		stop()
		return nil, err
	}
	if c.Logger != nil && t.token != "" {
		c.Logger.Info("the server demands the token in " + t.Token)
	}
	b.stop = stop
	return b, nil
}

func (c Config) serverOptions() (*target, *server.Options, error) {
	t, err := c.check()
	if err != nil {
		return nil, nil, err
	}
	u := t.urls[0]
	switch {
	case len(t.urls) > 1:
		return nil, nil, errors.New("--embed listens at one address, and --nats has several")
	case c.Creds != "":
		return nil, nil, &flow.Error{Message: "the embedded server cannot check --nats-creds", Hint: "use --nats-token-file, or run nats-server with an operator"}
	case c.Cert == "" && (u.Scheme == "tls" || c.CA != ""):
		return nil, nil, errors.New("for TLS, --embed needs --nats-cert and --nats-key")
	}
	if c.UserToken && t.anonymous && c.CA == "" {
		if t.token, err = makeUserToken(); err != nil {
			return nil, nil, &flow.Error{
				Message: fmt.Sprintf("--embed needs a token, and cannot keep one for you: %v", err), Err: err,
				Hint: "give --nats-token-file, or set XDG_CONFIG_HOME to a folder of your own",
			}
		}
	}
	options := &server.Options{Host: u.Hostname(), JetStream: true, NoSigs: true, Authorization: t.token}
	if options.Port, err = strconv.Atoi(u.Port()); options.Port == 0 {
		options.Port = server.RANDOM_PORT
	}
	if password, ok := u.User.Password(); ok && t.token == "" {
		options.Username, options.Password = u.User.Username(), password
	} else if t.token == "" {
		options.Authorization = secret(u)
	}
	if c.Cert != "" && err == nil {
		options.TLSVerify, options.TLSTimeout = c.CA != "", 5
		options.TLSConfig, err = server.GenTLSConfig(&server.TLSConfigOpts{CertFile: c.Cert, KeyFile: c.Key, CaFile: c.CA, Verify: options.TLSVerify})
	}
	return t, options, err
}

// fatalLog keeps the one thing that the server reports only to its log: why
// it could not start.
type fatalLog chan error

func (l fatalLog) Fatalf(format string, args ...any) {
	select {
	case l <- fmt.Errorf(format, args...):
	default:
	}
}
func (fatalLog) Noticef(string, ...any) {}
func (fatalLog) Warnf(string, ...any)   {}
func (fatalLog) Errorf(string, ...any)  {}
func (fatalLog) Debugf(string, ...any)  {}
func (fatalLog) Tracef(string, ...any)  {}

func start(s *server.Server) error {
	log := make(fatalLog, 1)
	s.SetLogger(log, false, false)
	s.Start()
	select {
	case err := <-log:
		return err
	default:
	}
	if !s.ReadyForConnections(30 * time.Second) {
		return errors.New("it did not become ready")
	}
	return nil
}

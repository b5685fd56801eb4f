package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/flowrun/flowrun/internal/cluster/bus"
)

// natsFlags are the flags of every subcommand that talks to a cluster.
type natsFlags struct{ given bus.Config }

func newNATSFlags(cmd *cobra.Command) *natsFlags {
	n, flags := &natsFlags{}, cmd.Flags()
	flags.StringVar(&n.given.URL, "nats", "", "the NATS server's `URL` (default FLOWRUN_NATS, or "+bus.DefaultURL+")")
	flags.StringVar(&n.given.Token, "token-file", "", "read the server's token from `FILE`")
	flags.StringVar(&n.given.Creds, "creds", "", "log in with a NATS credentials `FILE`")
	flags.StringVar(&n.given.CA, "tls-ca", "", "use TLS, and trust the authority in `FILE`")
	flags.StringVar(&n.given.Cert, "tls-cert", "", "use TLS, and show the certificate in `FILE`")
	flags.StringVar(&n.given.Key, "tls-key", "", "the certificate's key `FILE`")
	return n
}

func (n *natsFlags) config() bus.Config {
	config := n.given
	config.URL = cmp.Or(config.URL, os.Getenv("FLOWRUN_NATS"))
	return config
}

func (n *natsFlags) connect() (*bus.Bus, error) { return bus.Connect(n.config()) }

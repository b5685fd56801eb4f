package bus

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/nats-io/nats.go"
)

// outageHandlers says when the server is lost, refuses us or is back, and notes
// when the connection has ended for good. The client calls them one at a time.
func (b *Bus) outageHandlers(log *slog.Logger) []nats.Option {
	server, refused := "the NATS server at "+b.URL(), false
	return []nats.Option{
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			if err != nil {
				log.Warn(fmt.Sprintf("lost %s (%v); waiting for it to come back", server, err))
			}
		}),
		nats.ReconnectErrHandler(func(_ *nats.Conn, err error) {
			if errors.Is(err, nats.ErrAuthorization) && !refused {
				refused = true
				log.Warn(server + " refuses the credentials; trying until it takes them")
			}
		}),
		nats.ReconnectHandler(func(conn *nats.Conn) {
			refused = false
			if err := b.target.checkGuarded(conn); err != nil {
				conn.Close()
				log.Warn(err.Error())
				b.giveUp()
				return
			}
			log.Info(server + " is back")
		}),
		nats.ClosedHandler(func(conn *nats.Conn) {
			log.Warn(fmt.Sprintf("%s has ended the connection (%v)", server, conn.LastError()))
			b.giveUp()
		}),
	}
}

// Gone is closed when the connection cannot come back by itself: the server has
// ended it with an error, or has begun to let anyone in.
func (b *Bus) Gone() <-chan struct{} { return b.gone }

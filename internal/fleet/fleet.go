// Package fleet runs scenarios on the devices of many hosts, through NATS JetStream.
//
// Run puts a ticket for each job in a work queue, and the scenarios' files in an
// object store. A worker with a free device takes a ticket and claims the job;
// the run, which alone holds the suite.Scheduler, grants the attempt or not. The
// worker sends the attempt's events through a stream. A ticket stays in the queue
// until its job has a result, so JetStream redelivers that of a worker that died.
package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"droidscene/internal/suite"
)

// A Link says how to reach NATS.
type Link struct {
	// URL is one or more servers, with commas. It may hold a user and password, or a token.
	URL string
	// Creds is the path of a .creds file, and NKey that of a seed file.
	Creds, NKey string
	// CA is the path of the certificates to trust; Cert and Key are the client's own.
	CA, Cert, Key string
	// Lease is how long a worker or a run may be silent before it counts as dead (15 s).
	// It is the same on every host of a farm.
	Lease time.Duration
}

const defaultLease = 15 * time.Second

func (l Link) options(name string) ([]nats.Option, error) {
	options := []nats.Option{
		nats.Name(name), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(l.Lease / heartbeatsPerLease / 4),
		// A node that hangs is left after three pings, well before anybody counts as dead.
		nats.PingInterval(l.Lease / 5),
		// What could not be sent is sent again by its owner, if it is still true by then.
		nats.ReconnectBufSize(-1),
		// The default prints over the live progress. What matters comes back as an exchange's error.
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),
	}
	if l.Creds != "" {
		options = append(options, nats.UserCredentials(l.Creds))
	}
	if l.NKey != "" {
		option, err := nats.NkeyOptionFromSeed(l.NKey)
		if err != nil {
			return nil, err
		}
		options = append(options, option)
	}
	if l.CA != "" {
		options = append(options, nats.RootCAs(l.CA))
	}
	if (l.Cert == "") != (l.Key == "") {
		return nil, errors.New("a client certificate and its key go together: give both")
	}
	if l.Cert != "" {
		options = append(options, nats.ClientCert(l.Cert, l.Key))
	}
	// Applying them reads the files, whose faults are the user's and not the network's.
	for _, option := range options {
		if err := option(&nats.Options{}); err != nil {
			return nil, err
		}
	}
	return options, nil
}

// address is the URL without its password or token.
func (l Link) address() (string, error) {
	var hosts []string
	for server := range strings.SplitSeq(l.URL, ",") {
		if server = strings.TrimSpace(server); !strings.Contains(server, "://") {
			server = "nats://" + server
		}
		u, err := url.Parse(server)
		if err != nil || u.Host == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
			return "", errors.New("the NATS URL is not like nats://host:4222; in a password, write each of / ? # % as its %XX")
		}
		hosts = append(hosts, u.Host)
	}
	return strings.Join(hosts, ","), nil
}

func (l Link) connect(ctx context.Context, name string) (*conn, error) {
	l.Lease = cmp.Or(l.Lease, defaultLease)
	address, err := l.address()
	if err != nil {
		return nil, &suite.UsageError{Err: err}
	}
	options, err := l.options(name)
	if err != nil {
		return nil, &suite.UsageError{Err: fmt.Errorf("cannot use the NATS credentials: %w", err)}
	}
	nc, err := nats.Connect(l.URL, options...)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to NATS at %s: %w; check the URL, the credentials and the certificates", address, err)
	}
	c := &conn{nc: nc, lease: l.Lease, maxOutage: maxOutage}
	if c.js, err = jetstream.New(nc); err == nil {
		err = c.checkJetStream(ctx)
	}
	if err != nil {
		nc.Close()
		return nil, fmt.Errorf("cannot use JetStream at %s: %w", address, err)
	}
	return c, nil
}

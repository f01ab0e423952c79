package fleet

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
	"droidscene/internal/suite"
	. "droidscene/internal/suite/suitetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A securityMode protects a server, and returns what gives a link the means to pass.
type securityMode func(t *testing.T, o *server.Options) (authorize func(*Link))

func password(_ *testing.T, o *server.Options) func(*Link) {
	o.Username, o.Password = "ci", "s3cret"
	return func(l *Link) { l.URL = strings.Replace(l.URL, "://", "://ci:s3cret@", 1) }
}

func nkey(t *testing.T, o *server.Options) func(*Link) {
	user := must(nkeys.CreateUser())
	o.Nkeys = []*server.NkeyUser{{Nkey: must(user.PublicKey())}}
	return func(l *Link) { l.NKey = Write(t, t.TempDir(), "user.nk", string(must(user.Seed()))) }
}

func creds(t *testing.T, o *server.Options) func(*Link) {
	operator, user, resolver := must(nkeys.CreateOperator()), must(nkeys.CreateUser()), &server.MemAccResolver{}
	newAccount := func(storage int64) nkeys.KeyPair {
		account := must(nkeys.CreateAccount())
		claims := jwt.NewAccountClaims(must(account.PublicKey()))
		claims.Limits.DiskStorage = storage
		require.NoError(t, resolver.Store(claims.Subject, must(claims.Encode(operator))))
		return account
	}
	o.TrustedKeys, o.AccountResolver, o.SystemAccount = []string{must(operator.PublicKey())}, resolver, must(newAccount(0).PublicKey())
	token := must(jwt.NewUserClaims(must(user.PublicKey())).Encode(newAccount(jwt.NoLimit)))
	return func(l *Link) {
		l.Creds = Write(t, t.TempDir(), "user.creds", string(must(jwt.FormatUserConfig(token, must(user.Seed())))))
	}
}

// mutualTLS has one self-signed certificate stand for the authority and both ends.
func mutualTLS(t *testing.T, o *server.Options) func(*Link) {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	write := func(kind string, der []byte) string {
		return Write(t, t.TempDir(), "file.pem", string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	cert := write("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, public, private)))
	key := write("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(private)))
	o.TLSConfig = must(server.GenTLSConfig(&server.TLSConfigOpts{CertFile: cert, KeyFile: key, CaFile: cert, Verify: true}))
	o.TLSConfig.MinVersion, o.TLSVerify, o.TLSTimeout = tls.VersionTLS13, true, 30
	return func(l *Link) { l.CA, l.Cert, l.Key = cert, cert, key }
}

func TestCredentialsAndTLS(t *testing.T) {
	t.Parallel()
	for name, protect := range map[string]securityMode{"password": password, "nkey": nkey, "creds": creds, "tls": mutualTLS} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var authorize func(*Link)
			h := newNATS(t, longLease, func(o *server.Options) { authorize, o.AuthTimeout = protect(t, o), 30 })
			plan := suite.Plan{Scenarios: Marks(t, "x")}
			exit, results := h.submit(plan).end(t)
			assert.Equal(t, suite.ExitUnreachable, exit)
			assert.Contains(t, results[0].Failure.Message, "cannot connect to NATS at 127.0.0.1:")

			authorize(&h.link)
			rack := NewRack(t, Phones("a")...)
			h.worker("w", rack)
			exit, _ = h.submit(plan).end(t)
			assert.Equal(t, suite.ExitPassed, exit)
			assert.Equal(t, []string{"x@a"}, rack.Marks())
		})
	}
}

func TestABadLinkIsRefusedWithoutShowingItsPassword(t *testing.T) {
	t.Parallel()
	url := newNATS(t, longLease, func(o *server.Options) { o.Username, o.Password = "ci", "other" }).link.URL
	with := func(user string) string { return strings.Replace(url, "://", "://"+user+"@", 1) }
	for _, c := range []struct {
		link Link
		exit int
	}{
		{Link{URL: with("ci:s3cret")}, suite.ExitUnreachable},
		{Link{URL: with("ci:s3cret%zz")}, suite.ExitUsage},
		{Link{URL: with("s3cret/x")}, suite.ExitUsage},
		{Link{URL: url, Creds: "missing.creds"}, suite.ExitUsage},
		{Link{URL: url, NKey: "missing.nk"}, suite.ExitUsage},
		{Link{URL: url, CA: "missing.pem"}, suite.ExitUsage},
		{Link{URL: url, Cert: "alone.pem"}, suite.ExitUsage},
	} {
		err := Work(t.Context(), Worker{Link: c.link})
		require.Error(t, err)
		assert.NotContains(t, err.Error(), "s3cret")
		assert.Equal(t, c.exit, suite.ExitStatus(event.Summary{}, err), err)
	}
}

func TestAUserWithoutPermissionIsToldSo(t *testing.T) {
	t.Parallel()
	h := newNATS(t, shortLease, func(o *server.Options) {
		o.NoAuthUser, o.Users = "ci", []*server.User{{Username: "ci", Permissions: &server.Permissions{
			Publish: &server.SubjectPermission{Deny: []string{"droidscene.run.>"}},
		}}}
	})
	exit, results := h.submit(suite.Plan{Scenarios: Marks(t, "x")}).end(t)
	assert.Equal(t, suite.ExitUnreachable, exit)
	assert.Contains(t, results[0].Failure.Message, "the NATS user needs droidscene.>")
}

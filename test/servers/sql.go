package servers

import (
	"database/sql"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// SQL is a MySQL, MariaDB or PostgreSQL server that offers TLS. Its URL is that of the user alice, who may do anything
// in the database orders. The user reader may only read, and certified must show a certificate from CA.
type SQL struct {
	Store
	// Admin may do anything. It keeps no connection, so it outlives restarts.
	Admin *sql.DB
	CA    *Certificate

	flavor flavor
}

// A flavor is what one kind of server does its own way.
type flavor interface {
	// configure sets how a server whose data directory exists is started and reached.
	configure(testing.TB, *SQL)
	follow(t testing.TB, replica, primary *SQL)
	lag(testing.TB, *SQL)
	promote(testing.TB, *SQL)
	// shutdown is the signal that ends the server cleanly, without waiting for its clients to leave.
	shutdown() syscall.Signal
	defaultSizes() (flags []string)
}

func newSQL(t testing.TB, f flavor, ca *Certificate) *SQL {
	s := &SQL{Store: Store{Process: newProcess(t)}, CA: ca, flavor: f}
	s.unprivileged = true
	f.configure(t, s)
	s.Admin.SetMaxIdleConns(0)
	s.ready = s.Admin.PingContext
	t.Cleanup(func() { _ = s.Admin.Close() })
	return s
}

// Exec runs statements that must succeed.
func (s *SQL) Exec(t testing.TB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		_, err := s.Admin.ExecContext(t.Context(), statement)
		require.NoError(t, err, statement)
	}
}

// Int runs a query for one integer.
func (s *SQL) Int(t testing.TB, query string) (n int64) {
	t.Helper()
	require.NoError(t, s.Admin.QueryRowContext(t.Context(), query).Scan(&n), query)
	return n
}

// Enlarge restarts the server with the memory and the log that it has by default. Those of tests are far smaller.
func (s *SQL) Enlarge(t testing.TB) {
	t.Helper()
	s.argv = append(s.argv, s.flavor.defaultSizes()...)
	s.Restart(t)
}

// Restart shuts the server down cleanly, and starts it again.
func (s *SQL) Restart(t testing.TB) {
	t.Helper()
	s.end(s.flavor.shutdown())
	s.Start(t)
}

// StartReplica starts a read-only server that follows s. It restarts s.
func (s *SQL) StartReplica(t testing.TB) *SQL {
	t.Helper()
	replica, snapshot := newSQL(t, s.flavor, s.CA), s.Snapshot(t)
	run(t, exec.Command("cp", "-Rp", string(snapshot)+"/.", replica.data()))
	snapshot.Discard(t)
	s.flavor.follow(t, replica, s)
	return replica
}

// Lag makes a replica catch up with primary, and then miss every write.
func (s *SQL) Lag(t testing.TB, primary *SQL) {
	t.Helper()
	primary.Exec(t, "CREATE TABLE caught_up_"+s.Port+" (n INT)")
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		_, err := s.Admin.ExecContext(t.Context(), "SELECT n FROM caught_up_"+s.Port)
		assert.NoError(c, err)
	}, replicationTimeout, 50*time.Millisecond)
	s.flavor.lag(t, s)
}

// Promote makes a replica a primary, with no restart.
func (s *SQL) Promote(t testing.TB) {
	t.Helper()
	s.flavor.promote(t, s)
}

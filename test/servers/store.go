package servers

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ordinal-operator/ordinal/internal/plan"
)

// Password is that of every store's user. It must show in no message.
const Password = "pw-s3cret"

// A Store is a server that can hold counters.
type Store struct {
	*Process
	Type plan.BackendType
	// URL holds the credentials too.
	URL string
}

// Backend returns the store as a plan names it.
func (s *Store) Backend() plan.Backend {
	b := plan.Backend{Name: "test", Type: s.Type, URL: s.URL}
	if s.Type == "MySQL" || s.Type == "PostgreSQL" {
		b.Strategy, b.Table = plan.StrategyCounter, "ordinal_counters"
	}
	return b
}

// Crash kills the server and starts it again.
func (p *Process) Crash(t testing.TB) {
	t.Helper()
	p.Kill()
	p.Start(t)
}

// StartMemcached starts one with little memory, so that it is easy to make it evict.
func StartMemcached(t testing.TB) *Store {
	t.Helper()
	p := newProcess(t)
	p.unprivileged, p.argv = true, []string{"memcached", "--listen", Host(), "--port", p.Port, "--memory-limit", "4", "-o", "no_lru_maintainer"}
	p.Start(t)
	return &Store{Process: p, Type: "Memcached", URL: "memcached://" + p.Address()}
}

// A Snapshot is a copy of a server's disk.
type Snapshot string

// Snapshot copies the disk as a crash leaves it, and starts the server again.
func (p *Process) Snapshot(t testing.TB) Snapshot {
	t.Helper()
	p.Kill()
	dir, err := os.MkdirTemp(p.Dir, "snapshot-")
	require.NoError(t, err)
	snapshot := filepath.Join(dir, "data")
	run(t, exec.Command("cp", "-Rp", p.data(), snapshot))
	p.Start(t)
	return Snapshot(snapshot)
}

// Discard frees a snapshot before its test ends. Disks are kept in memory, so a long test cannot keep them all.
func (s Snapshot) Discard(t testing.TB) {
	t.Helper()
	require.NoError(t, os.RemoveAll(string(s)))
}

// Destroy kills the server and removes its disk. Its snapshots stay.
func (p *Process) Destroy(t testing.TB) {
	t.Helper()
	p.Kill()
	require.NoError(t, os.RemoveAll(p.data()))
}

// Restore kills the server and starts it on a snapshot.
func (p *Process) Restore(t testing.TB, from Snapshot) {
	t.Helper()
	p.Destroy(t)
	run(t, exec.Command("cp", "-Rp", string(from), p.data()))
	p.Start(t)
}

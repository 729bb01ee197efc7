package servers

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Redis is a Redis or Valkey server.
type Redis struct {
	Store
	// Admin may do anything.
	Admin *goredis.Client
}

// StartRedis starts a Redis that keeps every acknowledged write when it is killed. options are further arguments.
func StartRedis(t testing.TB, options ...string) *Redis {
	t.Helper()
	return StartRedisProgram(t, "redis-server", options...)
}

// StartRedisProgram is StartRedis for redis-server or valkey-server.
func StartRedisProgram(t testing.TB, program string, options ...string) *Redis {
	t.Helper()
	p := newProcess(t)
	r := &Redis{
		Store: Store{Process: p, Type: "Redis", URL: fmt.Sprintf("redis://:%s@%s", Password, p.Address())},
		Admin: goredis.NewClient(&goredis.Options{Addr: p.Address(), Password: Password}),
	}
	t.Cleanup(func() { _ = r.Admin.Close() })
	// With its default of everysec, Redis answers before it logs for as long as the disk is busy.
	p.argv = append([]string{
		program, "--bind", Host(), "--port", p.Port, "--dir", p.data(), "--save", "", "--appendonly", "yes", "--appendfsync", "no",
		"--requirepass", Password, "--masterauth", Password, "--repl-diskless-sync-delay", "0",
	}, options...)
	p.ready = func(ctx context.Context) error { return r.Admin.Ping(ctx).Err() }
	p.Start(t)
	return r
}

// RestartEmpty kills the server and starts it with no data.
func (r *Redis) RestartEmpty(t testing.TB) {
	t.Helper()
	r.Destroy(t)
	require.NoError(t, os.Mkdir(r.data(), 0o700))
	r.Start(t)
}

// Await waits until the answer to a command matches a pattern.
func (r *Redis) Await(t testing.TB, pattern string, args ...any) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		assert.Regexp(c, pattern, fmt.Sprint(r.Admin.Do(t.Context(), args...).Val()))
	}, replicationTimeout, 50*time.Millisecond)
}

// Lag makes a replica miss every write from now on, while it still knows its primary.
func (r *Redis) Lag(t testing.TB) {
	t.Helper()
	r.Await(t, "master_link_status:up", "INFO", "replication")
	r.Do(t, "CONFIG", "SET", "masterauth", "wrong")
	r.Do(t, "CLIENT", "KILL", "TYPE", "master")
}

// StartSentinel starts a sentinel that watches primary, and fails it over on its own word. Its URL leads to the primary.
func StartSentinel(t testing.TB, program string, primary *Redis) *Redis {
	t.Helper()
	return StartSentinelAt(t, program, primary.Port)
}

// StartSentinelAt is StartSentinel for the primary at a port. options are further arguments.
func StartSentinelAt(t testing.TB, program, port string, options ...string) *Redis {
	t.Helper()
	p := newProcess(t)
	config := filepath.Join(p.data(), "sentinel.conf")
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, `bind %s
port %s
sentinel monitor orders %[1]s %[3]s 1
sentinel auth-pass orders %[4]s
sentinel down-after-milliseconds orders 3000
sentinel failover-timeout orders 10000
`, Host(), p.Port, port, Password), 0o600))
	p.argv = append([]string{program, config, "--sentinel"}, options...)
	p.Start(t)
	r := &Redis{
		Store: Store{Process: p, Type: "Redis", URL: fmt.Sprintf("redis+sentinel://:%s@%s/orders", Password, p.Address())},
		Admin: goredis.NewClient(&goredis.Options{Addr: p.Address()}),
	}
	t.Cleanup(func() { _ = r.Admin.Close() })
	// After its machine stalls, a sentinel would otherwise do nothing for 30 seconds.
	r.Do(t, "SENTINEL", "DEBUG", "tilt-period", "2000")
	return r
}

// Do runs a command that must succeed.
func (r *Redis) Do(t testing.TB, args ...any) {
	t.Helper()
	require.NoError(t, r.Admin.Do(t.Context(), args...).Err())
}

// A RedisCluster is three primaries and a replica.
type RedisCluster struct {
	// Primary has all but two slots, and so every key in practice. Replica follows it, and the Voters are there to elect that.
	Primary, Replica *Redis
	Voters           [2]*Redis
}

// Nodes returns all four.
func (c RedisCluster) Nodes() []*Redis {
	return []*Redis{c.Primary, c.Voters[0], c.Voters[1], c.Replica}
}

// StartRedisCluster starts one whose nodes each get the further arguments that options returns.
func StartRedisCluster(t testing.TB, program string, options func() []string) RedisCluster {
	t.Helper()
	var nodes []*Redis
	bus := FreePort(t)
	for i, port := range []string{bus, FreePort(t), FreePort(t), FreePort(t)} {
		nodes = append(nodes, StartRedisProgram(t, program, append(options(), "--cluster-enabled", "yes", "--cluster-port", port,
			"--cluster-node-timeout", "3000", "--cluster-replica-validity-factor", "0")...))
		nodes[i].Do(t, "CLUSTER", "SET-CONFIG-EPOCH", i+1)
	}
	c := RedisCluster{Primary: nodes[0], Voters: [2]*Redis{nodes[1], nodes[2]}, Replica: nodes[3]}
	for i, slots := range [][2]int{{2, 16383}, {0, 0}, {1, 1}} {
		nodes[i].Do(t, "CLUSTER", "ADDSLOTSRANGE", slots[0], slots[1])
		nodes[i+1].Do(t, "CLUSTER", "MEET", Host(), c.Primary.Port, bus)
	}
	id := c.Primary.NodeID(t)
	c.Replica.Await(t, id, "CLUSTER", "NODES")
	c.Replica.Do(t, "CLUSTER", "REPLICATE", id)
	for _, node := range nodes {
		node.Await(t, "slave "+id, "CLUSTER", "NODES")
		node.Await(t, "cluster_state:ok", "CLUSTER", "INFO")
	}
	return c
}

// NodeID returns the name that a node has in its cluster.
func (r *Redis) NodeID(t testing.TB) string {
	t.Helper()
	id, err := r.Admin.Do(t.Context(), "CLUSTER", "MYID").Text()
	require.NoError(t, err)
	return id
}

//go:build soak

package soak

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/ordinal-operator/ordinal/test/servers"
)

type fault struct {
	name   string
	strike func()
}

// lasts is longer than a call to a store may take.
const lasts = 1500 * time.Millisecond

type store struct {
	name  string
	proxy *servers.Proxy
	server
	// old is a copy of the disk as its last crash left it.
	old servers.Snapshot
	// oldAsOf is when the making of that copy began, in Unix nanoseconds. It is 0 for the first.
	oldAsOf atomic.Int64
	// inDoubt says that a fault has given its journal and its history cause to stop, since those were last reviewed.
	inDoubt atomic.Bool
}

// A server is a store's primary.
type server interface {
	store() *servers.Store
	// lagging returns a replica that has stopped following, and a way to promote it.
	lagging(testing.TB) (server, func())
}

type redisServer struct{ *servers.Redis }

func (r redisServer) store() *servers.Store { return &r.Store }

func (r redisServer) lagging(t testing.TB) (server, func()) {
	replica := servers.StartRedis(t)
	replica.Do(t, "REPLICAOF", servers.Host(), r.Port)
	replica.Lag(t)
	return redisServer{replica}, func() { replica.Do(t, "REPLICAOF", "NO", "ONE") }
}

type sqlServer struct{ *servers.SQL }

func (s sqlServer) store() *servers.Store { return &s.Store }

func (s sqlServer) lagging(t testing.TB) (server, func()) {
	replica := s.StartReplica(t)
	replica.Lag(t, s.SQL)
	return sqlServer{replica}, func() { replica.Promote(t) }
}

func (s *shop) newStore(name string, primary server) *store {
	if db, ok := primary.(sqlServer); ok {
		db.Exec(s, "CREATE TABLE plain (n BIGINT)", "INSERT INTO plain VALUES (0)")
	}
	return &store{name: name, server: primary, proxy: servers.StartProxy(s, primary.store()), old: primary.store().Snapshot(s)}
}

func (s *shop) faults() []fault {
	anyAllocator := func() []*replica { return []*replica{s.allocators[s.IntN(len(s.allocators))]} }
	all := []fault{
		{"an allocator killed", func() { s.kill(anyAllocator(), func() {}) }},
		{"an allocator frozen", func() {
			r := anyAllocator()[0]
			r.disturbances.Add(1)
			r.Freeze()
			time.Sleep(3 * lasts)
			r.Thaw()
			r.disturbances.Add(1)
		}},
		{"all allocators killed and redis wiped", func() { s.kill(s.allocators, func() { s.stores[0].server.(redisServer).RestartEmpty(s) }) }},
		{"the API server frozen", func() {
			defer s.api.Freeze(s)()
			time.Sleep(3 * lasts)
		}},
	}
	for _, store := range s.stores {
		all = append(all, s.storeFaults(store)...)
	}
	return all
}

func (s *shop) kill(victims []*replica, meanwhile func()) {
	s.excusing(victims, func() {
		for _, r := range victims {
			r.Kill()
		}
		meanwhile()
		for _, r := range victims {
			r.Start(s)
		}
	})
}

// excusing lets calls to victims fail from the start of a strike until the group is healthy again.
func (s *shop) excusing(victims []*replica, strike func()) {
	for _, r := range victims {
		r.disturbances.Add(1)
	}
	strike()
	s.awaitHealth()
	for _, r := range victims {
		r.disturbances.Add(1)
	}
}

func (s *shop) restore(st *store) {
	st.inDoubt.Store(true)
	st.store().Restore(s, st.old)
	s.storeChangedAt = time.Now()
}

func (s *shop) snapshot(st *store) {
	st.oldAsOf.Store(time.Now().UnixNano())
	st.old.Discard(s)
	st.old = st.store().Snapshot(s)
	s.storeChangedAt = time.Now()
}

func (s *shop) storeFaults(st *store) []fault {
	return []fault{
		{st.name + " killed", func() { s.snapshot(st) }},
		{st.name + " frozen", func() {
			st.store().Freeze()
			time.Sleep(lasts)
			st.store().Thaw()
		}},
		{st.name + " cut off", func() {
			st.proxy.Cut(true)
			time.Sleep(lasts)
			st.proxy.Cut(false)
		}},
		{st.name + " restored from an old copy", func() { s.restore(st) }},
		{st.name + " failed over to a lagging replica", func() {
			replica, promote := st.lagging(s)
			time.Sleep(lasts)
			st.inDoubt.Store(true)
			st.store().Destroy(s)
			promote()
			st.server = replica
			st.proxy.Point(replica.store().Process)
			s.storeChangedAt = time.Now()
		}},
	}
}

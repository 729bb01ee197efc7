//go:build soak

package soak

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/ordinal-operator/ordinal/internal/plan"
	"github.com/ordinal-operator/ordinal/test/local"
	"github.com/ordinal-operator/ordinal/test/protocols"
)

// restamping is how long a store that has restarted may lack a stamp with no sign of it in status. A record that no call touches,
// such as that of the bitmaps of a format with history, learns of the restart from its next beat, which comes every ten seconds.
const restamping = 13 * time.Second

// ledgerFaults lose the ledger, alone or with a store. A person answers only where one is asked to, and tells the truth.
// A hold that is not expected gets no answer, and so fails the test.
func (s *shop) ledgerFaults() []fault {
	redis := func() redisServer { return s.stores[0].server.(redisServer) }
	all := []fault{
		{"the cluster rebuilt", func() { s.rebuild(func() {}) }},
		{"the cluster restored by a backup tool", func() {
			backup := s.backUp()
			s.rebuild(func() {
				for _, ledger := range backup {
					ledger.UID, ledger.ResourceVersion = "", ""
					require.NoError(s, s.api.Client.Create(s.Context(), &ledger))
				}
			})
		}},
		{"the ledgers rolled back, and later redis wiped", func() {
			backup := s.backUp()
			s.stop(func() {
				for _, ledger := range backup {
					ledger.ResourceVersion = ""
					require.NoError(s, s.api.Client.Update(s.Context(), &ledger))
				}
			})
			s.settle()
			s.stop(func() { redis().RestartEmpty(s) })
		}},
		{"the ledgers deleted under running allocators", s.deleteLedgers},
		{"a second cluster", s.secondCluster},
		{"the cluster rebuilt and one store restarted", func() {
			slot := s.IntN(len(s.stores))
			s.stores[slot].inDoubt.Store(true)
			s.rebuild(func() { s.stores[slot].store().Crash(s) })
			s.answer(0, slot)
		}},
		{"the cluster rebuilt and redis wiped", func() {
			s.rebuild(func() { redis().RestartEmpty(s) })
			s.answer(s.furthest(), 0)
		}},
		{"the cluster rebuilt and every store restored from an old copy", func() {
			// A copy from before the group's first start holds nothing, and with no ledger that looks like a first start.
			for _, st := range s.stores {
				s.snapshot(st)
				s.settle()
			}
			s.excusing(s.allocators, func() {
				s.restart(func() {
					s.destroy()
					for _, st := range s.stores {
						s.restore(st)
					}
				})
				s.answer(s.furthest(), 0, 1, 2)
			})
		}},
	}
	// Until every place has been stamped again, a second loss is rightly taken for part of the first.
	for i, f := range all {
		all[i].strike = func() {
			time.Sleep(time.Until(s.storeChangedAt.Add(restamping)))
			s.settle()
			f.strike()
			s.settle()
		}
	}
	return all
}

// settle waits until every partition and campaign serves, and each replica has had time to use them.
func (s *shop) settle() {
	time.Sleep(500 * time.Millisecond)
	s.await(func(status plan.Status) bool {
		for name, campaign := range status.Campaigns {
			if campaign.Lost {
				s.troubles.Store(name, campaign.Trouble)
			}
		}
		return len(slots(status, plan.PartitionHealthy)) == len(s.stores) && status.Protection != nil && status.Protection.Reason == "" && !troubled(status)
	})
}

func slots(status plan.Status, state plan.PartitionState) (all []int) {
	for _, p := range status.Partitions {
		if p.State == state {
			all = append(all, int(p.Slot))
		}
	}
	slices.Sort(all)
	return all
}

func (s *shop) ledgers() []corev1.ConfigMap {
	var list corev1.ConfigMapList
	require.NoError(s, s.api.Client.List(s.Context(), &list, client.InNamespace(s.namespace), client.HasLabels{"ordinal.dev/counters-of"}))
	require.NotEmpty(s, list.Items)
	return list.Items
}

// backUp returns the ledgers once they are out of date.
func (s *shop) backUp() []corev1.ConfigMap {
	backup := s.ledgers()
	time.Sleep(lasts)
	return backup
}

func (s *shop) deleteLedgers() {
	for _, ledger := range s.ledgers() {
		require.NoError(s, s.api.Client.Delete(s.Context(), &ledger))
	}
}

// destroy removes all that Git does not hold.
func (s *shop) destroy() {
	s.deleteLedgers()
	require.NoError(s, s.api.Client.Delete(s.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: planName}}))
}

// restart stops every process of the cluster gracefully, and starts them again with no memory.
func (s *shop) restart(meanwhile func()) {
	s.operator.Kill()
	var stopping sync.WaitGroup
	for _, r := range s.allocators {
		stopping.Go(func() { assert.Zero(s, r.Stop()) })
	}
	stopping.Wait()
	meanwhile()
	s.operator.Start(s)
	for _, r := range s.allocators {
		r.Start(s)
	}
}

// stop is restart for a group that must come back by itself.
func (s *shop) stop(meanwhile func()) {
	s.excusing(s.allocators, func() { s.restart(meanwhile) })
}

func (s *shop) rebuild(meanwhile func()) {
	s.stop(func() {
		s.destroy()
		meanwhile()
	})
}

// answer waits until just these slots are held, all for one loss, and answers it.
func (s *shop) answer(skip int64, held ...int) {
	var losses []string
	s.await(func(status plan.Status) bool {
		for _, p := range status.Partitions {
			if p.Loss != "" && !slices.Contains(losses, p.Loss) {
				losses = append(losses, p.Loss)
			}
		}
		return slices.Equal(slots(status, plan.PartitionHeld), held) && len(slots(status, plan.PartitionHealthy)) == len(s.stores)-len(held)
	})
	require.Len(s, losses, 1)
	s.kubectl("", "patch", "seqg", "orders", "--type=merge", "-p", fmt.Sprintf(`{"spec": {"fence": {"recover": {"loss": %q, "skip": %d}}}}`, losses[0], skip))
}

// secondCluster gives another namespace the same identity and stores.
func (s *shop) secondCluster() {
	second := &shop{T: s.T, api: s.api, namespace: s.api.Namespace(s), stores: s.stores}
	second.kubectl(s.group("identity: "+s.namespace+"/orders, "), "apply", "-f", "-")
	r := second.startAllocator()
	second.await(func(status plan.Status) bool { return len(slots(status, plan.PartitionHeld)) == len(s.stores) })
	refusal := local.Call(s, http.MethodPost, "http://"+r.addresses[protocols.HTTP]+"/v1/sequences/order/next", "")
	assert.Contains(s, refusal.Body, "another ledger keeps it")
	r.Kill()
	second.kubectl("", "delete", "seqg", "orders")
}
